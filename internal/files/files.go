// Package files keeps files and folders.
package files

import (
	"context"

	"github.com/looptrail/looptrail/internal/store"
)

// Store holds the files.
type Store struct{}

// Open prepares the collections.
func Open(context.Context, *store.DB) (*Store, error) { return &Store{}, nil }
