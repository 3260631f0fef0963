package expr

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var edgyInts = rapid.OneOf(rapid.Int(), rapid.SampledFrom([]int{math.MinInt, math.MaxInt, -1, 0, 1, maxExact + 1}))

func TestIntegersAreExactOrOverflow(t *testing.T) {
	for symbol, exact := range map[string]func(z, a, b *big.Int) *big.Int{
		"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul,
		"**": func(z, a, b *big.Int) *big.Int { return z.Exp(a, b, nil) },
	} {
		p, right := mustTemplate(t, "${{ a "+symbol+" b }}"), edgyInts
		if symbol == "**" {
			right = rapid.IntRange(0, 70)
		}
		t.Run(symbol, rapid.MakeCheck(func(t *rapid.T) {
			a, b := edgyInts.Draw(t, "a"), right.Draw(t, "b")
			got, err := p.Eval(Env{Names: map[string]any{"a": a, "b": b}})
			if want := exact(new(big.Int), big.NewInt(int64(a)), big.NewInt(int64(b))); want.IsInt64() {
				require.NoError(t, err)
				assert.Equal(t, int(want.Int64()), got)
			} else {
				assert.ErrorContains(t, err, "overflows")
			}
		}))
	}
}

func TestAnIntegerAndAFloatCompareExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := edgyInts.Draw(t, "n")
		f := rapid.OneOf(rapid.Float64(), rapid.Just(float64(n)), rapid.Just(float64(n)-0.5)).Draw(t, "f")
		want := new(big.Float).SetInt64(int64(n)).Cmp(big.NewFloat(f))
		assert.Equal(t, want, new(machine).compare(n, f))
		assert.Equal(t, -want, new(machine).compare(f, n))
	})
}
