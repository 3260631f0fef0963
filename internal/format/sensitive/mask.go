package sensitive

import (
	"maps"
	"reflect"
	"strings"

	"github.com/looptrail/looptrail/internal/format/jsonval"
)

// HoldsMask reports whether Mask is in any text of a jsonval value.
func HoldsMask(v any) bool {
	_, found, _ := jsonval.Replace(v, func(part any) (any, bool, error) {
		text, _ := part.(string)
		return part, strings.Contains(text, Mask), nil
	})
	return found
}

// Unmask puts the tokens of stored back into an edited copy of MaskValue(stored). It reports false if a Mask is under another key,
// or in a text or a list that has changed, since it is then not known which token that stands for.
func Unmask(edited, stored any) (any, bool) {
	if !HoldsMask(edited) {
		return edited, true
	}
	members, isObject := edited.(map[string]any)
	if !isObject {
		return stored, reflect.DeepEqual(edited, MaskValue(stored))
	}
	before, _ := stored.(map[string]any)
	members = maps.Clone(members)
	for key, member := range members {
		var known bool
		if members[key], known = Unmask(member, before[key]); !known {
			return nil, false
		}
	}
	return members, true
}
