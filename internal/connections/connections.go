// Package connections keeps the services that steps call, with their secrets and limits.
package connections

import (
	"context"

	"github.com/looptrail/looptrail/internal/secret"
	"github.com/looptrail/looptrail/internal/store"
)

// Store holds the connections.
type Store struct {
	Vault secret.Vault
}

// Open prepares the collections.
func Open(context.Context, *store.DB) (*Store, error) { return &Store{}, nil }
