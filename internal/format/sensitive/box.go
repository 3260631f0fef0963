package sensitive

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/looptrail/looptrail/internal/format/jsonval"
)

// Cipher encrypts with authentication, and gives equal ciphertexts for equal plaintexts. So a repeated step, a retry and a trigger's
// `changed` all find a value to be the same as before.
type Cipher interface {
	Encrypt(plain []byte) ([]byte, error)
	Decrypt(ciphertext []byte) ([]byte, error)
}

// Box seals and opens the values of one owner. It is not safe for concurrent use. A nil one seals nothing.
type Box struct {
	cipher Cipher
	// last is the large token that was opened last, which a loop may read for each of its items.
	last struct {
		token string
		content
	}
}

// NewBox returns the Box of a cipher.
func NewBox(cipher Cipher) *Box { return &Box{cipher: cipher} }

// content is what a token holds. from is the texts of its Trace, or true if that is Vague.
type content struct{ value, from any }

const (
	padding     = 32 // so that a token does not tell a password's length
	cachedToken = 1 << 10
)

var errDamaged = errors.New("a sensitive value is damaged")

// Seal gives the token of a jsonval value that was made of what is traced. Null stays null.
func (b *Box) Seal(v any, trace Trace) (any, error) {
	if b == nil || v == nil || trace.Opened == 0 && IsToken(v) {
		return v, nil
	}
	v, err := b.Reveal(v, &trace)
	if err != nil {
		return nil, err
	}
	var from any = true
	if own, _ := v.(string); !trace.Vague {
		from = jsonval.List(slices.DeleteFunc(slices.Clone(trace.texts), func(text string) bool { return text == own }))
	}
	plain, err := jsonval.Encode([]any{v, from})
	if err != nil {
		return nil, err
	}
	return b.tokenOf(append(plain, bytes.Repeat([]byte(" "), padding-len(plain)%padding)...))
}

// SealMembers seals each member of an object but those to keep, and so leaves its keys in sight.
func (b *Box) SealMembers(object map[string]any, keep func(key string) bool) (_ map[string]any, err error) {
	sealed := maps.Clone(object)
	for key, member := range object {
		if keep != nil && keep(key) {
			continue
		}
		if sealed[key], err = b.Seal(member, Trace{}); err != nil {
			return nil, err
		}
	}
	return sealed, nil
}

// SealEchoes seals each text and number in a jsonval value that echoes something, and each object that has such a key.
func (b *Box) SealEchoes(v any, echoes func(text string) bool) (any, error) {
	sealed, _, err := jsonval.Replace(v, func(part any) (any, bool, error) {
		found := false
		switch part := part.(type) {
		case string, int, json.Number:
			text, _ := jsonval.Text(part) // each of those has one
			found = echoes(text)
		case map[string]any:
			for key := range part {
				found = found || echoes(key)
			}
		}
		if !found {
			return part, false, nil
		}
		token, err := b.Seal(part, Trace{})
		return token, true, err
	})
	return sealed, err
}

func (b *Box) tokenOf(plain []byte) (string, error) {
	ciphertext, err := b.cipher.Encrypt(plain)
	return opener + base64.RawURLEncoding.EncodeToString(ciphertext) + string(closer), err
}

func (b *Box) plainOf(token string) ([]byte, error) {
	ciphertext, err := base64.RawURLEncoding.DecodeString(token[len(opener) : len(token)-1])
	if err != nil {
		return nil, errDamaged
	}
	return b.cipher.Decrypt(ciphertext)
}

func (b *Box) open(token string, trace *Trace) (any, error) {
	opened := b.last.content
	if token != b.last.token {
		plain, err := b.plainOf(token)
		if err != nil {
			return nil, err
		}
		decoded, _ := jsonval.Decode(plain)
		pair, _ := decoded.([]any)
		if len(pair) != 2 {
			return nil, errDamaged
		}
		if opened = (content{pair[0], pair[1]}); len(token) > cachedToken {
			b.last.token, b.last.content = token, opened
		}
	}
	if trace.Opened++; opened.from == true {
		trace.Vague, trace.texts = true, nil
	}
	trace.Note(opened.from)
	return opened.value, nil
}

// Open gives what a text stands for: a token's value, or else the text with those of its tokens written in. Unlike Reveal, it does
// not trace the parts of a list or an object, of which the caller may take only one.
func (b *Box) Open(text string, trace *Trace) (any, error) {
	if b == nil {
		return text, nil
	}
	if text == b.last.token && text != "" || IsToken(text) {
		return b.open(text, trace)
	}
	return replaceTokens(text, false, func(token string) (string, error) {
		value, err := b.open(token, trace)
		if err != nil {
			return "", err
		}
		trace.Note(value)
		return jsonval.Text(value)
	})
}

// Reveal gives a jsonval value with all its tokens opened, and traces what they held.
func (b *Box) Reveal(v any, trace *Trace) (any, error) {
	if b == nil {
		return v, nil
	}
	return mapTexts(v, func(text string) (any, error) {
		value, err := b.Open(text, trace)
		if IsToken(text) {
			trace.Note(value)
		}
		return value, err
	})
}

// Untraced gives a jsonval value whose tokens no longer hold what they were made of, so that those of equal values are equal.
func (b *Box) Untraced(v any) (any, error) {
	if b == nil {
		return v, nil
	}
	return mapTexts(v, func(text string) (any, error) {
		return replaceTokens(text, false, func(token string) (string, error) {
			value, err := b.open(token, &Trace{})
			if err != nil {
				return "", err
			}
			sealed, err := b.Seal(value, Trace{})
			token, _ = sealed.(string)
			return token, err
		})
	})
}

// HandOver gives a jsonval value whose tokens another owner's Box opens.
func (b *Box) HandOver(v any, to *Box) (any, error) {
	return mapTexts(v, func(text string) (any, error) {
		return replaceTokens(text, false, func(token string) (string, error) {
			plain, err := b.plainOf(token)
			if err != nil {
				return "", err
			}
			return to.tokenOf(plain)
		})
	})
}
