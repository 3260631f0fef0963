package webhook

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/looptrail/looptrail/internal/format/jsonval"
	"github.com/looptrail/looptrail/internal/lang/graph"
)

// The headers and parameters that hold credentials, whichever check a webhook makes.
var (
	credentialHeaders = []string{
		"authorization", "proxy-authorization", "cookie", "x-webhook-secret", "x-api-key", "api-key", "x-auth-token",
		"x-gitlab-token", "x-hub-signature", "x-hub-signature-256", "stripe-signature", "svix-signature",
	}
	credentialParameters = []string{secretParameter, "access_token", "api_key", "apikey"}
)

// Payload is a call as a workflow sees it.
type Payload struct {
	Trigger map[string]any
	// Key is the same each time that a sender repeats one delivery. It is empty if the sender gives none.
	Key string
	// Files are those of the call, in its order.
	Files []*File
	// Handshake, if set, is the whole answer to a call that is no delivery. Receipt is what the sender needs in place of the usual one.
	Handshake, Receipt *Reply
}

// Read gives a call's payload, without its credentials. It refuses with a *RefusedError.
func (g Guard) Read(call Call) (Payload, error) {
	var r bodyReader
	body, err := r.read(call)
	if err != nil {
		return Payload{}, err
	}
	sender := presets[g.Type]
	object, _ := body.(map[string]any)
	if text, wrapped := object["payload"].(string); wrapped && len(object) == 1 && sender.wrapsJSON {
		if body, err = readJSON(text); err != nil {
			return Payload{}, err
		}
		object, _ = body.(map[string]any)
	}
	payload := Payload{Key: call.Header.Get("Idempotency-Key"), Trigger: g.trigger(call, body), Files: r.files}
	if sender.deliveryID != nil {
		payload.Key = cmp.Or(sender.deliveryID(call.Header, object), payload.Key)
	}
	if g.Type == graph.AuthSlack {
		payload.answerSlack(call, object)
	}
	return payload, nil
}

func (g Guard) trigger(call Call, body any) map[string]any {
	return map[string]any{"method": call.Method, "headers": g.headers(call), "query": g.query(call), "body": g.mask(body)}
}

// mask hides the secret in the texts of a body, where some senders repeat it.
func (g Guard) mask(body any) any {
	if g.Secret == "" {
		return body
	}
	masked, _, _ := jsonval.Replace(body, func(part any) (any, bool, error) {
		if text, _ := part.(string); strings.Contains(text, g.Secret) {
			return strings.ReplaceAll(text, g.Secret, "[redacted]"), true, nil
		}
		return part, false, nil
	})
	return masked
}

func (g Guard) headers(call Call) map[string]any {
	headers := map[string]any{}
	for name, values := range call.Header {
		name, value := strings.ToLower(name), strings.Join(values, ", ")
		if !slices.Contains(credentialHeaders, name) && !strings.EqualFold(name, g.Header) && !g.reveals(value) {
			headers[name] = strings.ToValidUTF8(value, "\uFFFD")
		}
	}
	return headers
}

func (g Guard) query(call Call) map[string]any {
	query := map[string]any{}
	for name, values := range call.Query {
		if value := strings.Join(values, ","); !slices.Contains(credentialParameters, strings.ToLower(name)) && !g.reveals(name+"="+value) {
			query[strings.ToValidUTF8(name, "\uFFFD")] = value
		}
	}
	return query
}

// reveals finds the secret under any name, as where a proxy repeats the URL in a header of its own.
func (g Guard) reveals(text string) bool {
	unescaped, _ := url.QueryUnescape(text) // "" if it is no URL
	return g.Secret != "" && (strings.Contains(text, g.Secret) || strings.Contains(unescaped, g.Secret))
}
