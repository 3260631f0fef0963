package commands

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"github.com/looptrail/looptrail/internal/api"
	"github.com/looptrail/looptrail/internal/client"
	"github.com/looptrail/looptrail/internal/graph"
)

// definition is a file, and what came of checking or publishing it.
type definition struct {
	File    string        `json:"file"`
	Name    string        `json:"name,omitempty"`
	Version int           `json:"version,omitempty"`
	Faults  []graph.Fault `json:"errors,omitempty"`

	text []byte
}

// load reads and checks a file. That it cannot be read is one more fault, so only ctx gives an error.
func (env *Env) load(ctx context.Context, file string) (*definition, error) {
	d := &definition{File: file}
	text, err := readFile(ctx, file, graph.MaxBytes+1)
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		d.Faults = []graph.Fault{{Line: 1, Message: "the file cannot be read: " + unread.Err.Error()}}
		return d, nil
	}
	if err != nil {
		return nil, err
	}
	workflow, faults := graph.Parse(text, env.Catalogue)
	if d.text, d.Faults = text, faults; len(faults) == 0 {
		d.Name = workflow.Name
	}
	return d, nil
}

// check prints the faults, and returns ErrReported if there are any.
func (d *definition) check(env *Env) error {
	for _, fault := range d.Faults {
		if fault.Step != "" {
			fault.Message = "step " + fault.Step + ": " + fault.Message
		}
		env.Err.Linef("%s:%d: %s", d.File, fault.Line, fault.Message)
	}
	if len(d.Faults) > 0 {
		return ErrReported
	}
	return nil
}

// publish sends a sound definition. A faulty one is kept back, so that it does not replace the server's draft.
func (d *definition) publish(ctx context.Context, server *client.Client) (err error) {
	if len(d.Faults) > 0 {
		return nil
	}
	if _, err = server.SaveDraft(ctx, d.Name, d.text); err == nil {
		d.Version, err = server.Publish(ctx, d.Name)
	}
	if refusal, ok := errors.AsType[*api.Problem](err); ok && len(refusal.Errors) > 0 {
		d.Faults = refusal.Errors
		return nil
	}
	if err != nil {
		return fmt.Errorf("publish %s: %w", d.File, err)
	}
	return nil
}

// Validate checks definitions without a server.
type Validate struct {
	Files []string `arg:"" name:"file" help:"Definitions in YAML or JSON."`
}

// Run checks every file, whatever the others' faults.
func (c *Validate) Run(ctx context.Context, env *Env) (verdict error) {
	for _, file := range c.Files {
		d, err := env.load(ctx, file)
		if err != nil {
			return err
		}
		if err := d.check(env); err != nil {
			verdict = err
		} else {
			env.Out.Linef("%s is valid", file)
		}
	}
	return verdict
}

// Schema prints the JSON Schema of definitions.
type Schema struct{}

// Run prints it.
func (*Schema) Run(env *Env) error {
	schema, err := graph.Schema(env.Catalogue)
	if err != nil {
		return err
	}
	return printJSON(env, json.RawMessage(schema))
}

// Publish makes each file the next version of its workflow.
type Publish struct {
	Files []string `arg:"" name:"file" help:"Definitions in YAML or JSON."`
	Remote
}

// Run publishes every sound file, whatever the others' faults.
func (c *Publish) Run(ctx context.Context, env *Env) (verdict error) {
	server, err := c.connect(env)
	if err != nil {
		return err
	}
	var results []*definition
	for _, file := range c.Files {
		d, err := env.load(ctx, file)
		if err != nil {
			return err
		}
		if err := d.publish(ctx, server); err != nil {
			return err
		}
		results = append(results, d)
		if err := d.check(env); err != nil {
			verdict = err
		} else if !c.JSON {
			env.Out.Linef("Published %s as version %d.", d.Name, d.Version)
		}
	}
	if c.JSON {
		if err := printJSON(env, results); err != nil {
			return err
		}
	}
	return verdict
}
