package expr

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSubjectIsTheListBeforeItIsReworked(t *testing.T) {
	list := []any{1, 2, 3}
	env := Env{Names: map[string]any{"a": map[string]any{"list": list, "nested": []any{list}, "byID": map[string]any{"x": 1, "y": 2, "z": 3}}}}
	for _, source := range []string{
		"a.list", "a.nested[0]", "${{ filter(a.list, # > 2) }}", "map(filter(a.list ?? [], # > 2), # * 2)",
		"a.list | filter(# > 2) | uniq()", "take(a.list, 1) ?? []", "a.list == null ? [] : filter(a.list, # > 2)",
		"flatten(map(a.list, [#, #]))", "let all = a.list; filter(all, # > 2)", "let some = filter(a.list, # > 2); map(some, -#)",
		"joinBy(a.list, [], 'id')", "concat(filter(a.list, # > 2), [])", "concat(filter(a.list, # > 2), filter(a.list, # < 2))",
		"concat(filter([1], # > 2), [2, 3])", "let x = filter(a.list, # > 2); let y = filter(a.list, # < 2); concat(x, y)",
		"let x = filter(a.list, # > 5); x ?? []", "let x = filter(a.list, # > 5); len(x) > 0 ? x : []",
		"map(values(groupBy(a.list, # % 2)), #[0])", "let g = groupBy(a.list, # % 2); values(g)", "groupBy(a.list, # > 5)['true'] ?? []",
		"reduce(a.list, concat(#acc, [#, #]), [])", "filter(a.list, # > 2)[:1]", "[0, 1, 2, 3][1:]",
		"len(filter(a.list, # > 5)) > 0 ? filter(a.list, # > 5) : []", "let n = count(a.list, # > 5); n == 0 ? [] : filter(a.list, # > 5)",
		"filter(values(a.byID), # > 2)", "let o = a.byID; values(o)", "values(fromPairs(map(a.list, [# % 2, #])))",
	} {
		program, err := Expression(source)
		require.NoError(t, err, source)
		got, err := program.Subject().Eval(env)
		require.NoError(t, err, source)
		assert.Equal(t, list, got, source)
	}
}
