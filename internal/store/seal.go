package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"
)

// A cursor can be decoded. One that stands at a document which its holder may not see is therefore sealed, with a key
// that every process on the store shares.

const (
	sealID       = "cursors"
	sealedPrefix = "~" // which base64 lacks
)

type sealKey struct {
	Meta `bson:",inline"`
	Key  string `json:"key"`
}

func (db *DB) openSeal(ctx context.Context) (cipher.AEAD, error) {
	var random [32]byte
	_, _ = rand.Read(random[:]) // never fails
	stored, err := describing(ctx, db, sealID, &sealKey{Meta: Meta{ID: sealID}, Key: hex.EncodeToString(random[:])})
	if err != nil {
		return nil, err
	}
	key, undecoded := hex.DecodeString(stored.Key)
	block, unfit := aes.NewCipher(key)
	if err := errors.Join(undecoded, unfit); err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

func (c *Collection[T]) sealed(cursor string) string {
	return sealedPrefix + base64.RawURLEncoding.EncodeToString(c.seal.Seal(nil, nil, []byte(cursor), []byte(c.name)))
}

// unsealed leaves alone a cursor that is not sealed, or that it cannot open and so will not parse.
func (c *Collection[T]) unsealed(cursor string) string {
	if text, isSealed := strings.CutPrefix(cursor, sealedPrefix); isSealed {
		box, _ := base64.RawURLEncoding.DecodeString(text)
		if opened, err := c.seal.Open(nil, nil, box, []byte(c.name)); err == nil {
			return string(opened)
		}
	}
	return cursor
}
