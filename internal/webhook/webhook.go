// Package webhook checks a webhook's calls, turns them into a trigger's value, makes the replies that a
// definition asks for, and keeps each webhook's secret. It must not know how executions start.
package webhook

import (
	"fmt"
	"net/http"
	"net/url"
)

// Call is a request to a webhook.
type Call struct {
	Method string
	Header http.Header
	Query  url.Values
	Body   []byte // as it arrived
}

// RefusedError says why a call is turned away, and with which status. It never quotes a credential.
type RefusedError struct {
	Status int
	Reason string
}

func (e *RefusedError) Error() string { return e.Reason }

func refuse(status int, format string, args ...any) error {
	return &RefusedError{Status: status, Reason: fmt.Sprintf(format, args...)}
}
