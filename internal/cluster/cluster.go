// Package cluster bounds the calls that the product makes to Temporal, and marks their failures.
// It knows nothing of what is called.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrUnavailable wraps a call to Temporal that failed.
var ErrUnavailable = errors.New("the Temporal service is unavailable")

// timeout ends a call that Temporal's client would go on retrying.
const timeout = 5 * time.Second

// Call makes a call that cannot hang.
func Call(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := call(ctx); err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return nil
}
