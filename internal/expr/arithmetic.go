package expr

import (
	"encoding/json"
	"math"
	"math/big"
	"strings"
	"time"
)

// arithmetic is an operator on numbers, and perhaps on times and durations.
type arithmetic struct {
	symbol string
	ints   func(a, b int) (v any, fits bool)
	floats func(a, b float64) float64
	times  func(a, b any) any // nil for operands that it does not take
}

var (
	addition = &arithmetic{
		symbol: "+",
		ints:   func(a, b int) (any, bool) { return addInts(a, b) },
		floats: func(a, b float64) float64 { return a + b },
		times:  addTimes,
	}
	subtraction = &arithmetic{
		symbol: "-",
		ints:   func(a, b int) (any, bool) { return subtractInts(a, b) },
		floats: func(a, b float64) float64 { return a - b },
		times:  subtractTimes,
	}
	multiplication = &arithmetic{
		symbol: "*",
		ints:   func(a, b int) (any, bool) { return multiplyInts(a, b) },
		floats: func(a, b float64) float64 { return a * b },
		times:  multiplyDuration,
	}
	division = &arithmetic{
		symbol: "/",
		ints:   divideInts,
		floats: divideFloats,
		times:  divideDuration,
	}
	power = &arithmetic{
		symbol: "**",
		ints:   raiseInt,
		floats: math.Pow,
		times:  func(_, _ any) any { return nil },
	}
)

func add(m *machine, a, b any) any {
	if x, ok := a.(string); ok {
		if y, ok := b.(string); ok {
			m.reserve(len(x)+len(y), 1)
			return x + y
		}
	}
	return addition.apply(m, a, b)
}

func (op *arithmetic) apply(m *machine, a, b any) any {
	if x, y, ok := exactOperands(a, b); ok {
		v, fits := op.ints(x, y)
		if !fits {
			panic(overflow("%d "+op.symbol+" %d", x, y))
		}
		return v
	}
	if aNumber.holds(a) && aNumber.holds(b) {
		x, y := m.float(a), m.float(b)
		result := op.floats(x, y)
		if !finite(result) {
			panic(notFinite("%v "+op.symbol+" %v", x, y))
		}
		return result
	}
	if v := op.times(a, b); v != nil {
		return v
	}
	problem := "cannot compute " + describe(a) + " " + op.symbol + " " + describe(b)
	if op.symbol == "+" && kindOf(a) == kindOf(b) && (aList | anObject).holds(a) {
		panic(fault(problem + "; join lists with concat(), and objects with merge()"))
	}
	panic(mismatch(problem, a, b))
}

// exactOperands gives two ints as they are. It takes a whole float as an int when the other operand is
// an int that a float would round.
func exactOperands(a, b any) (x, y int, ok bool) {
	x, xWhole := integer(a)
	y, yWhole := integer(b)
	_, xInt := a.(int)
	_, yInt := b.(int)
	return x, y, xWhole && yWhole && (xInt && yInt || max(x, y) >= maxExact || min(x, y) <= -maxExact)
}

func overflow(format string, args ...any) fault {
	return faultf(format, args...) + " overflows a 64-bit integer; use float() if a rounded result will do"
}

func notFinite(format string, args ...any) fault {
	return faultf(format, args...) + " is infinite or not a number; check the values first, with ? :"
}

func finite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }

// float gives a number for inexact arithmetic. It refuses a long integer, whose digits would be lost unseen.
func (m *machine) float(number any) float64 {
	if long, ok := number.(json.Number); ok {
		m.spend(len(long))
	}
	return toFloat(number)
}

func toFloat(number any) float64 {
	switch number := number.(type) {
	case int:
		return float64(number)
	case float64:
		return number
	}
	long := number.(json.Number)
	f, err := long.Float64()
	if err != nil || isLongInteger(long) {
		panic(faultf("%s is too long to compute with; pass it on or compare it as it is, or round it with float()",
			describe(long)))
	}
	return f
}

func isLongInteger(number json.Number) bool { return !strings.ContainsAny(string(number), ".eE") }

func addInts(a, b int) (int, bool) {
	sum := a + b
	return sum, (sum > a) == (b > 0)
}

func subtractInts(a, b int) (int, bool) {
	difference := a - b
	return difference, (difference < a) == (b > 0)
}

func multiplyInts(a, b int) (int, bool) {
	product := a * b
	return product, a == 0 || product/a == b && (a != -1 || b != math.MinInt)
}

func byZero(a any) fault {
	return faultf("%s is divided by zero; check the divisor first, as in n == 0 ? 0 : x / n", describe(a))
}

// divideInts gives an int if the division is even, and else the nearest float.
func divideInts(a, b int) (any, bool) {
	switch {
	case b == 0:
		panic(byZero(a))
	case a%b == 0:
		return a / b, a != math.MinInt || b != -1
	case max(a, b) < maxExact && min(a, b) > -maxExact:
		return float64(a) / float64(b), true
	}
	quotient, _ := big.NewRat(int64(a), int64(b)).Float64()
	return quotient, true
}

func divideFloats(a, b float64) float64 {
	if b == 0 {
		panic(byZero(a))
	}
	return a / b
}

func remainder(_ *machine, a, b any) any {
	x, y := anInteger.need("%", a).(int), anInteger.need("%", b).(int)
	if y == 0 {
		panic(byZero(a))
	}
	return x % y
}

func raiseInt(base, exponent int) (any, bool) {
	if exponent < 0 {
		return divideFloats(1, math.Pow(float64(base), -float64(exponent))), true
	}
	result, fits := 1, true
	for ; exponent > 0 && fits; exponent /= 2 {
		if exponent%2 == 1 {
			result, fits = multiplyInts(result, base)
		}
		if fits && exponent > 1 {
			base, fits = multiplyInts(base, base)
		}
	}
	return result, fits
}

func negate(v any) any {
	switch v := (aNumber | aDuration).need("-", v).(type) {
	case int:
		if v == math.MinInt {
			panic(overflow("the opposite of %d", v))
		}
		return -v
	case time.Duration:
		return checkedDuration(subtractInts(0, int(v)))
	}
	return -toFloat(v)
}
