package activities

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/excerpt"
	"github.com/looptrail/looptrail/internal/jsonval"
	"github.com/looptrail/looptrail/internal/outcome"
)

// The codes that ai fails with, besides those of http.
const (
	codeAIReply     = "ai_bad_reply"
	codeAIMisfit    = "ai_misfit"
	codeAIRefused   = "ai_refused"
	codeAITruncated = "ai_truncated"
)

// fenced matches the Markdown code block that models like to put JSON in.
var fenced = regexp.MustCompile("(?s)^\\s*```[a-zA-Z]*\\s(.*)```\\s*$")

// judge turns a reply into the step's result. An answer that is refused keeps its output, for another pass to read.
func (q question) judge(reply outcome.Result) outcome.Result {
	body := bodyOf(reply)
	var choice any
	if choices := valueAt[[]any](body, "choices"); len(choices) > 0 {
		choice = choices[0]
	}
	message := valueAt[map[string]any](choice, "message")
	if message == nil {
		cause := cmp.Or(errorText(valueAt[any](body, "error")), "check that the connection's URL is the API's base, which often ends in /v1")
		reply.Error, reply.Retry = flow.Errorf(codeAIReply, "the reply holds no answer: %s", excerpt.Cut(cause, 500)), outcome.WhenAsked
		return reply
	}

	text, reason := contentText(message["content"]), valueAt[string](choice, "finish_reason")
	calls, misfit := q.toolCalls(valueAt[[]any](message, "tool_calls"))
	var data any
	if q.schema != nil && len(calls) == 0 {
		data, misfit = q.schema.read("the answer", fenced.ReplaceAllString(text, "$1"))
	}
	usage := map[string]any{}
	for _, count := range []string{"prompt_tokens", "completion_tokens", "total_tokens"} {
		usage[count] = valueAt[any](body, "usage", count)
	}
	result := outcome.Result{Output: map[string]any{
		"text": text, "data": data, "tool_calls": calls, "messages": append(slices.Clone(q.asked), toResend(message)),
		"finish_reason": reason, "model": valueAt[any](body, "model"), "usage": usage,
	}}

	switch refusal := valueAt[string](message, "refusal"); {
	case refusal != "" || reason == "content_filter":
		result.Error = flow.Errorf(codeAIRefused, "the model did not answer: %s", excerpt.Cut(cmp.Or(refusal, "the endpoint's content filter stopped it"), 500))
	case reason == "length":
		result.Error = flow.Errorf(codeAITruncated, "the answer was cut off at the limit on tokens; ask for less, or raise the limit in options")
	case misfit != nil:
		result.Error, result.Retry = flow.Errorf(codeAIMisfit, "%v", misfit), outcome.WhenAsked
	}
	return result
}

// contentText reads a message's content, which some endpoints send as a list of parts.
func contentText(content any) string {
	text := valueAt[string](content)
	for _, part := range valueAt[[]any](content) {
		if valueAt[string](part, "type") == "text" {
			text += valueAt[string](part, "text")
		}
	}
	return text
}

// toResend is the model's message, for the next request. It keeps what an endpoint has added, such as its
// reasoning, but not the empty keys that a request may not have.
func toResend(message map[string]any) map[string]any {
	message = maps.Clone(message)
	maps.DeleteFunc(message, func(_ string, v any) bool {
		list, isList := v.([]any)
		return v == nil || isList && len(list) == 0
	})
	if message["role"] = "assistant"; message["content"] == nil && message["tool_calls"] == nil {
		message["content"] = ""
	}
	return message
}

// toolCalls returns every call, and the fault of the first that cannot be made.
func (q question) toolCalls(asked []any) (calls []any, misfit error) {
	calls = []any{}
	for _, call := range asked {
		name, given := valueAt[string](call, "function", "name"), valueAt[any](call, "function", "arguments")
		text, _ := jsonval.Text(given) // some endpoints send an object
		var arguments any
		var err error
		if i := slices.IndexFunc(q.tools, func(t tool) bool { return t.name == name }); i < 0 {
			err = fmt.Errorf("the model called %q, which is not among the tools", excerpt.Cut(name, 70))
		} else {
			arguments, err = q.tools[i].parameters.read("the call of "+name, cmp.Or(strings.TrimSpace(text), "{}"))
		}
		calls, misfit = append(calls, map[string]any{"id": valueAt[any](call, "id"), "name": name, "arguments": arguments}), cmp.Or(misfit, err)
	}
	return calls, misfit
}
