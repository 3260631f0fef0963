// Package outcome is the contract between the definition, the interpreter and the outcomes:
// what an outcome takes, and how it is called. It holds no outcome itself.
package outcome

// Spec describes one type of outcome to the validator, the JSON Schema and the interpreter.
type Spec struct {
	Type        string
	Description string
	Params      []Param

	// Writes marks an outcome whose `with` takes any keys, and whose output is written to vars.
	Writes bool
	// Waits marks an outcome that may stay open for days. A Loop Over around it opens all its items by default.
	Waits bool
	// Withdraws marks an outcome that leaves a record, which decides a race between its answer and a cancel
	// or timeout. The engine makes a Withdraw call before it ends such a step early.
	Withdraws bool

	// Check, if set, finds what Params cannot say. It gets `with` as written: a value that is, or holds,
	// a template is Unknown at that place. It is called only if no Param was refused.
	Check func(with map[string]any) []Fault
	// MustBeRead, if set, gets `with` as Check does. It returns why some expression has to read the step's
	// output, or "" if none has to.
	MustBeRead func(with map[string]any) string
}

// Unknown stands for a value that only a run can tell.
type Unknown struct{}

// Fault is a reason to refuse an outcome's parameters.
type Fault struct {
	Param   string // "" for `with` as a whole
	Message string
}

// Param is one key of an outcome's `with`.
type Param struct {
	Name        string
	Description string
	Kind        Kind
	Required    bool
	Enum        []string // of a Text, in any letter case; empty allows any text
	Params      []Param  // of a Record
}

// Kind is the type of a parameter's value. A template may stand for a value of any kind.
type Kind string

// The kinds of parameter.
const (
	Any          Kind = "any"
	Text         Kind = "text"     // a number or boolean is taken as its text
	URL          Kind = "url"      // a Text whose expressions, but for a leading one, are percent-encoded
	Duration     Kind = "duration" // 500ms, 30s, 15m, 2h, 7d
	TextList     Kind = "text_list"
	DurationList Kind = "duration_list"
	Names        Kind = "names"  // people and groups: one Text or a list of them, in which a template may yield null
	Count        Kind = "count"  // a whole number from 1
	Record       Kind = "record" // an object whose keys are its own Params
	Object       Kind = "object"
	Bool         Kind = "bool"
	List         Kind = "list"
	Fields       Kind = "fields" // a list of field.Field
)
