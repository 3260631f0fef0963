package graph

import (
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/token"
)

const quoteIt = "quote the whole value, as in '${{ ... }}'"

// findTraps refuses what YAML would read otherwise than its writer meant, or with a puzzling error.
// It gives at most one fault for a line.
func findTraps(tokens token.Tokens) []Fault {
	var faults []Fault
	begun, ended := false, false
	for _, t := range tokens {
		line := t.Position.Line
		switch {
		case t.Type == token.DocumentHeaderType || t.Type == token.DocumentEndType:
			ended = begun
			begun = true
			continue
		case t.Type == token.DirectiveType || t.Type == token.CommentType:
		case ended:
			return append(faults, Fault{Line: line, Message: "a second YAML document starts here; keep one workflow in a file, and remove the --- above"})
		case !inDirective(t):
			begun = true
		}
		if message := trap(t); message != "" && len(faults) < maxFaults && (faults == nil || faults[len(faults)-1].Line != line) {
			faults = append(faults, Fault{Line: line, Message: message})
		}
	}
	return faults
}

// inDirective reports whether t is one of the words of a line such as %YAML 1.2.
func inDirective(t *token.Token) bool {
	for range 3 {
		if t = t.Prev; t == nil || t.Type == token.DocumentHeaderType {
			return false
		}
		if t.Type == token.DirectiveType {
			return true
		}
	}
	return false
}

func trap(t *token.Token) string {
	switch {
	case t.Type == token.TagType && !strings.HasPrefix(t.Value, "!!"):
		return fmt.Sprintf("YAML takes the unquoted %.64s for a tag; quote the whole value, or write \"not\" for !", t.Value)
	case t.Type == token.CommentType && swallowsTemplate(t):
		return "YAML takes the # before ${{ for a comment; " + quoteIt + ", or put a space after the # if it is one"
	case (isPlain(t) || t.Type == token.DoubleQuoteType) && holdsTab(t):
		return `a tab inside a value is easily lost; write \t in double quotes, or use a space`
	case t.Type == token.MappingValueType && splitsWord(t):
		return fmt.Sprintf("the : after %.64q is ambiguous inside { }; quote the whole value, or put a space after the : if it ends a key", t.Prev.Value)
	case t.Type == token.SequenceEntryType && swallowsKey(t):
		return "this item of a list is empty; remove the -, or give it a value"
	case isPlain(t) && t.Next != nil:
		return cutTemplate(t.Value, t.Next)
	}
	return ""
}

// cutTemplate says how the token after an unquoted text cuts a template in it short, if it does.
func cutTemplate(text string, next *token.Token) string {
	opened := strings.LastIndex(text, "${{")
	switch {
	case strings.HasSuffix(text, "$") && next.Type == token.MappingStartType:
		return "inside { } or [ ], YAML takes the braces of an unquoted ${{ for its own; " + quoteIt
	case opened >= 0 && next.Type == token.MappingValueType:
		return "YAML takes the ': ' in or after an unquoted ${{ for the end of a key; " + quoteIt
	case opened >= 0 && next.Type == token.CommentType && !strings.Contains(text[opened:], "}}") && strings.Contains(next.Value, "}}"):
		return "YAML takes the ' #' in an unquoted ${{ for a comment; " + quoteIt
	}
	return ""
}

// swallowsTemplate finds the comment in `title: Order #${{ n }}`.
func swallowsTemplate(comment *token.Token) bool {
	before := comment.Prev
	return before != nil && before.Position.Line == comment.Position.Line &&
		(isPlain(before) || before.Type == token.MappingValueType || before.Type == token.SequenceEntryType) &&
		!strings.HasPrefix(comment.Value, " ") && strings.Contains(comment.Value, "${{")
}

// splitsWord finds the colon in {at: [12:30]}, which the library takes for the end of a key.
func splitsWord(colon *token.Token) bool {
	before, after := colon.Prev, colon.Next
	return before != nil && after != nil && isPlain(before) && isPlain(after) && after.Origin == strings.TrimLeft(after.Origin, " \t\n")
}

// swallowsKey finds an empty item whose value the library would take from the key that follows its list.
func swallowsKey(dash *token.Token) bool {
	after := dash.Next
	for after != nil && after.Type == token.CommentType {
		after = after.Next
	}
	return after != nil && after.Type != token.SequenceEntryType && after.Position.Column == dash.Position.Column
}

// holdsTab finds the tabs that the library drops from unquoted text, and miscounts in double quotes.
func holdsTab(t *token.Token) bool {
	if !strings.Contains(t.Origin, "\t") {
		return false
	}
	for line := range strings.Lines(t.Origin) {
		if strings.Contains(strings.TrimSpace(line), "\t") {
			return true
		}
	}
	return false
}
