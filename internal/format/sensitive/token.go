// Package sensitive seals JSON values, so that they can travel and be stored among others. A sealed value is a token: text that
// holds its ciphertext, and that stands in the value's place or inside a longer text. The package must not know where a key is
// kept, or which values are to be sealed.
package sensitive

import (
	"bytes"
	"slices"
	"strings"

	"github.com/looptrail/looptrail/internal/format/jsonval"
)

// Mask is what people see in a token's place.
const Mask = "[sensitive]"

// A token is opener, the ciphertext in base64, and closer. None of that needs escaping in JSON.
const (
	// opener ends in the format's name, so that a label such as [sensitive:internal-use-only] is ordinary text.
	opener        = "[sensitive:gcm1_"
	closer        = ']'
	minCiphertext = 64
)

// nextToken finds the first token in a text, even one that has been cut short. start is -1 if there is none.
func nextToken(text string) (start, end int, whole bool) {
	for {
		at := strings.Index(text[end:], opener)
		if at < 0 {
			return -1, 0, false
		}
		start = end + at
		for end = start + len(opener); end < len(text) && isBase64(text[end]); {
			end++
		}
		switch length, closed := end-start-len(opener), end < len(text) && text[end] == closer; {
		case closed && length >= minCiphertext:
			return start, end + 1, true
		case !closed && length > 0:
			return start, end, false
		}
	}
}

func isBase64(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_'
}

// replaceTokens leaves those that have been cut short, unless cut is set.
func replaceTokens(text string, cut bool, replace func(token string) (string, error)) (string, error) {
	var out strings.Builder
	for {
		start, end, whole := nextToken(text)
		if start < 0 && out.Len() == 0 {
			return text, nil
		} else if start < 0 {
			return out.String() + text, nil
		}
		replacement := text[start:end]
		if whole || cut {
			var err error
			if replacement, err = replace(replacement); err != nil {
				return "", err
			}
		}
		out.WriteString(text[:start])
		out.WriteString(replacement)
		text = text[end:]
	}
}

// IsToken reports whether a jsonval value is exactly one token.
func IsToken(v any) bool {
	text, _ := v.(string)
	if !strings.HasPrefix(text, opener) {
		return false
	}
	start, end, whole := nextToken(text)
	return whole && start == 0 && end == len(text)
}

// Holds reports whether there is a token anywhere in a jsonval value.
func Holds(v any) bool {
	switch v := v.(type) {
	case string:
		for start, end, whole := nextToken(v); start >= 0; start, end, whole = nextToken(v) {
			if v = v[end:]; whole {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(v, Holds)
	case map[string]any:
		for _, member := range v {
			if Holds(member) {
				return true
			}
		}
	}
	return false
}

// MayHold is a quick Holds for a value's JSON. It may be wrong only by saying yes.
func MayHold(encoded []byte) bool { return bytes.Contains(encoded, []byte(opener)) }

// MaskText puts Mask in the place of each token.
func MaskText(text string) string {
	masked, _ := replaceTokens(text, true, func(string) (string, error) { return Mask, nil })
	return masked
}

// MaskBytes is MaskText, which also keeps JSON valid.
func MaskBytes(data []byte) []byte {
	if !MayHold(data) {
		return data
	}
	return []byte(MaskText(string(data)))
}

// MaskValue is MaskText for each text in a jsonval value.
func MaskValue(v any) any {
	masked, _ := mapTexts(v, func(text string) (any, error) { return MaskText(text), nil })
	return masked
}

// mapTexts replaces the texts in a jsonval value that hold a token.
func mapTexts(v any, replace func(string) (any, error)) (any, error) {
	mapped, _, err := jsonval.Replace(v, func(part any) (any, bool, error) {
		if text, isText := part.(string); isText && Holds(text) {
			replaced, err := replace(text)
			return replaced, true, err
		}
		return part, false, nil
	})
	return mapped, err
}
