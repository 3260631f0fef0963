package activities

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/format/phrase"
	"github.com/looptrail/looptrail/internal/format/sensitive"
	"github.com/looptrail/looptrail/internal/lang/outcome"
	"github.com/looptrail/looptrail/internal/store/secret"
)

// No outcome knows of sensitive values. The registry opens those in a call's input, and seals what comes of them before the result
// leaves the process, as the outcome's Spec.Handling says.

// Box gives the Box of a workflow's sensitive values, or nil if the registry has no Vault.
func (r *Registry) Box(workflow string) *sensitive.Box { return r.vault.Box(workflow) }

// storable gives the input of an outcome that Stores, or refuses a sensitive value where that could neither stay sealed nor be masked.
func storable(spec *outcome.Spec, input map[string]any) (_ map[string]any, faults []outcome.Fault) {
	for _, p := range spec.Params {
		switch {
		case p.Sensitive == outcome.StaysSealed || !sensitive.Holds(input[p.Name]):
		case p.Sensitive == outcome.IsMasked:
			input = maps.Clone(input)
			input[p.Name] = sensitive.MaskValue(input[p.Name])
		default:
			faults = append(faults, fault(p.Name, "%s holds a sensitive value, which %s would have to store or show; give it one that is not sensitive", p.Name, spec.Type))
		}
	}
	return input, faults
}

// exposure is what one try has been given of sensitive values.
type exposure struct {
	box   *sensitive.Box
	spec  *outcome.Spec
	trace sensitive.Trace
	// marked says that the step is sensitive.
	marked bool
	// service is what a result may say is down.
	service string
}

// expose opens the tokens in a call's input. It gives nil if there is nothing to conceal afterwards.
func (r *Registry) expose(call *outcome.Call) (*exposure, error) {
	d := r.byType[call.Type]
	if d == nil || d.spec.Handling == outcome.Stores || call.Phase != outcome.Run || !call.Sensitive && !sensitive.Holds(call.Input) {
		return nil, nil
	}
	x := &exposure{box: r.Box(call.Workflow), spec: &d.spec, marked: call.Sensitive, service: serviceOf(call.Type, call.Input)}
	opened, err := x.box.Reveal(call.Input, &x.trace)
	call.Input, _ = opened.(map[string]any)
	return x, err
}

// conceal takes out of a result all that could show what went in.
func (x *exposure) conceal(result outcome.Result, err error) (outcome.Result, error) {
	if isOutage(err) || errors.Is(err, context.Canceled) {
		return result, err
	} else if err != nil {
		result = failure(codeInternal, "%s could not run: %v", x.spec.Type, err)
	}
	if result.Down != "" {
		result.Down = x.service
	}
	whole := x.marked || x.spec.Handling == outcome.Derives || x.trace.Vague
	redactor := secret.NewRedactor(x.trace.Texts()...)
	if result.Log = nil; result.Error != nil {
		message := redactor.Message(result.Error.Message)
		if x.trace.Vague || whole && result.Effect != flow.NotSent || x.mayHoldPart(result.Error.Message) ||
			x.quotes(strings.ToLower(message), strings.ToLower) {
			message = hiddenReason(result)
		}
		result.Error = &flow.Error{Code: result.Error.Code, Message: message}
	}
	switch err = nil; {
	case x.spec.Paged != "": // It has read a file, which is not sealed either.
	case whole:
		result.Output, err = x.box.Seal(result.Output, sensitive.Trace{})
	default:
		result.Output, err = x.box.SealEchoes(result.Output, func(text string) bool {
			return redactor.Text(text) != text || x.mayHoldPart(text) || x.quotes(text, func(same string) string { return same })
		})
	}
	if err != nil {
		return failure(codeSecretKey, "the step ran, but its output is lost: %v", err), nil
	}
	return result, nil
}

// mayHoldPart reports whether a secret has been masked in a text. A sensitive value that overlapped it can no longer be found.
func (x *exposure) mayHoldPart(text string) bool {
	return strings.Contains(text, secret.Mask) && len(x.trace.Texts()) > 0
}

// quotes also finds the texts that are too short for a Redactor. One of a few characters has to stand as a word.
func (x *exposure) quotes(text string, fold func(string) string) bool {
	const few = 3
	return slices.ContainsFunc(x.trace.Texts(), func(traced string) bool {
		if traced = fold(traced); len(traced) > few || !strings.Contains(text, traced) {
			return strings.Contains(text, traced)
		}
		return text == traced || slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \"'=&/:,;()", r) }), traced)
	})
}

func hiddenReason(result outcome.Result) string {
	var status string
	if code := statusOf(result); code >= 100 && code < 600 && result.Error.Code == flow.CodeHTTPStatus {
		status = strconv.Itoa(code)
	}
	return "the step failed" + phrase.Fill(" with the status %s", status) + "; the reason is not shown, since it could hold a sensitive value"
}
