package graph

import (
	"slices"
	"strings"

	"github.com/looptrail/looptrail/internal/expr"
	"github.com/looptrail/looptrail/internal/outcome"
)

// paramKeys lets any value pass, since a template may stand for one; param checks the others.
func paramKeys(spec *outcome.Spec) *table {
	t := &table{what: "the outcome " + spec.Type, noun: "parameter", planned: plannedParams[spec.Type]}
	for _, p := range spec.Params {
		t.keys = append(t.keys, key{
			name: p.Name, doc: p.Description, required: p.Required, optional: p.Kind != outcome.Any,
		})
	}
	return t
}

// with checks and compiles an outcome's parameters. One that is left empty is absent, unless it takes any value.
func (c *compiler) with(s *draftStep, spec *outcome.Spec) *expr.Program {
	n := s.rec.get("with")
	if n == nil {
		if s.rec.has("with") {
			return nil
		}
		n = newMapping(s.Line, nil)
	}
	before := c.refusals
	rec := record{line: n.line, values: map[string]*node{}, lines: map[string]int{}}
	programs, written := map[string]*expr.Program{}, map[string]any{}
	if spec.Writes {
		for _, p := range n.pairs {
			rec.lines[p.key] = p.line
			programs[p.key], written[p.key] = c.template(s.site(), p.value), p.value.plain(asWritten)
		}
	} else {
		rec = c.record(s.ID, n, paramKeys(spec))
	}
	sound := c.refusals == before
	for _, p := range spec.Params {
		value := rec.get(p.Name)
		if value == nil {
			sound = sound && !rec.has(p.Name)
			continue
		}
		sound = c.param(s.ID, p, value, rec.lineOf(p.Name)) && sound
		written[p.Name] = value.plain(asWritten)
		if p.Kind == outcome.URL && value.isText() {
			programs[p.Name] = c.compile(s.site(), value, asURL)
		} else {
			programs[p.Name] = c.template(s.site(), value)
		}
	}
	if sound {
		c.applySpec(s, spec, rec, written)
	}
	return expr.Object(programs)
}

func (c *compiler) applySpec(s *draftStep, spec *outcome.Spec, rec record, with map[string]any) {
	if spec.Check != nil {
		for _, fault := range spec.Check(with) {
			c.refuse(s.ID, rec.lineOf(fault.Param), "%s", fault.Message)
		}
	}
	if spec.MustBeRead != nil {
		if why := spec.MustBeRead(with); why != "" {
			c.mustRead = append(c.mustRead, mustRead{step: s, why: why})
		}
	}
}

// asWritten is a scalar's value as far as it is known before a run.
func asWritten(n *node) any {
	if isTemplate(n) {
		return outcome.Unknown{}
	}
	return literal(n)
}

// param reports whether a value is of the parameter's kind, and refuses it if not.
func (c *compiler) param(step string, p outcome.Param, n *node, line int) bool {
	if isTemplate(n) {
		return true
	}
	fits, want := true, ""
	switch p.Kind {
	case outcome.Text, outcome.URL:
		fits, want = (&key{form: formText}).fits(n)
		if len(p.Enum) > 0 {
			fits = slices.ContainsFunc(p.Enum, func(word string) bool { return strings.EqualFold(word, n.text) })
			want = "one of " + strings.Join(p.Enum, ", ")
		}
	case outcome.Duration:
		fits, want = (&key{form: formDuration}).fits(n)
	case outcome.Object:
		fits, want = (&key{form: formMapping}).fits(n)
	case outcome.TextList:
		fits, want = n.kind == list, "a list of texts such as [a, b]"
		if i := slices.IndexFunc(n.items, func(item *node) bool { return item.isNull() || item.depth > 0 }); i >= 0 {
			c.refuse(step, n.items[i].line, "each of %q must be text, not %s", p.Name, n.items[i].describe())
			return false
		}
	case outcome.Fields:
		before := c.refusals
		c.fields(step, n, asWritten)
		return c.refusals == before
	case outcome.Any:
	}
	if !fits && n.kind != unreadable {
		c.refuse(step, line, "%q must be %s, not %s", p.Name, want, n.describe())
	}
	return fits
}
