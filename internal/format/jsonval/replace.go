package jsonval

import (
	"maps"
	"slices"
)

// Replace offers replace a value, and unless it takes that, each of its parts in turn. It leaves v as it is, and
// copies only the lists and objects around what is taken.
func Replace(v any, replace func(any) (_ any, taken bool, _ error)) (_ any, changed bool, _ error) {
	if replaced, taken, err := replace(v); taken || err != nil {
		return replaced, true, err
	}
	switch whole := v.(type) {
	case []any:
		for i, item := range whole {
			if item, taken, err := Replace(item, replace); err != nil {
				return nil, false, err
			} else if taken {
				if !changed {
					v, changed = slices.Clone(whole), true
				}
				v.([]any)[i] = item
			}
		}
	case map[string]any:
		for key, member := range whole {
			if member, taken, err := Replace(member, replace); err != nil {
				return nil, false, err
			} else if taken {
				if !changed {
					v, changed = maps.Clone(whole), true
				}
				v.(map[string]any)[key] = member
			}
		}
	}
	return v, changed, nil
}
