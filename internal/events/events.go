// Package events keeps the events that were accepted.
package events

import (
	"context"

	"github.com/looptrail/looptrail/internal/store"
)

// Store holds the events.
type Store struct{}

// Open prepares the collections.
func Open(context.Context, *store.DB) (*Store, error) { return &Store{}, nil }
