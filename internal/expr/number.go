package expr

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

var numberFunctions = map[string]function{
	"int":     takes(toInt, aText|aNumber|aDuration),
	"float":   takes(roundToFloat, aText|aNumber),
	"abs":     takes(abs, aNumber|aDuration),
	"ceil":    takes(rounder(math.Ceil), aNumber),
	"floor":   takes(rounder(math.Floor), aNumber),
	"round":   takes(rounder(math.Round), aNumber),
	"log2":    takes(log2, aNumber),
	"max":     takes(extreme("max()", 1), anything).lastRepeated(),
	"min":     takes(extreme("min()", -1), anything).lastRepeated(),
	"mean":    takes(mean, anything).lastRepeated(),
	"median":  takes(median, anything).lastRepeated(),
	"bitand":  takes(library("bitand"), anInteger, anInteger),
	"bitor":   takes(library("bitor"), anInteger, anInteger),
	"bitxor":  takes(library("bitxor"), anInteger, anInteger),
	"bitnand": takes(library("bitnand"), anInteger, anInteger),
	"bitnot":  takes(library("bitnot"), anInteger),
	"bitshr":  takes(library("bitshr"), anInteger, anInteger),
	"bitushr": takes(library("bitushr"), anInteger, anInteger),
	"bitshl":  takes(shiftLeft, anInteger, anInteger),
}

func toInt(m *machine, args []any) any {
	switch v := args[0].(type) {
	case int:
		return v
	case time.Duration:
		return int(v)
	case string:
		return parseInt(v)
	case json.Number:
		if !strings.ContainsAny(string(v), "eE") {
			whole, _, _ := strings.Cut(string(v), ".")
			return parseInt(whole)
		}
	}
	f := math.Trunc(m.float(args[0]))
	if f < -(1<<63) || f >= 1<<63 {
		panic(overflow("%s", describe(args[0])))
	}
	return int(f)
}

func parseInt(text string) int {
	n, err := strconv.Atoi(text)
	if errors.Is(err, strconv.ErrRange) {
		panic(overflow("%s", oneLine(text, 60)))
	}
	if err != nil {
		panic(faultf("int() cannot read %s; give it only digits, or use int(float(x)) on a decimal", describe(text)))
	}
	return n
}

// roundToFloat is the one way to round a long integer.
func roundToFloat(m *machine, args []any) any {
	var text string
	switch v := args[0].(type) {
	case string:
		text = v
	case json.Number:
		text = string(v)
	default:
		return toFloat(v)
	}
	m.spend(len(text))
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || !finite(f) {
		panic(faultf("float() cannot make a finite number of %s; give it one like 12.5", describe(args[0])))
	}
	return f
}

func abs(m *machine, args []any) any {
	var zero any = 0
	if aDuration.holds(args[0]) {
		zero = time.Duration(0)
	}
	if m.compare(args[0], zero) < 0 {
		return negate(args[0])
	}
	return args[0]
}

// rounder leaves an integer as it is, and gives an int wherever that is exact.
func rounder(round func(float64) float64) body {
	return func(m *machine, args []any) any {
		if _, ok := args[0].(int); ok {
			return args[0]
		}
		f := round(m.float(args[0]))
		if n, ok := integer(f); ok {
			return n
		}
		return f
	}
}

func log2(m *machine, args []any) any {
	f := m.float(args[0])
	if f <= 0 {
		panic(notFinite("log2(%v)", f))
	}
	return math.Log2(f)
}

func shiftLeft(_ *machine, args []any) any {
	n, by := args[0].(int), args[1].(int)
	if by < 0 {
		panic(faultf("bitshl() cannot shift by %d; give it 0 or more", by))
	}
	if n<<by>>by != n {
		panic(overflow("bitshl(%d, %d)", n, by))
	}
	return n << by
}

// extreme finds the greatest or least value, in lists too. It gives null if there is none.
func extreme(who string, sign int) body {
	return func(m *machine, args []any) (best any) {
		m.eachLeaf(args, 0, func(v any) {
			(aNumber | aText | aTime | aDuration).need(who, v)
			if best == nil || sign*m.compare(v, best) > 0 {
				best = v
			}
		})
		return best
	}
}

func numbers(m *machine, who string, args []any) (list []any) {
	m.eachLeaf(args, 0, func(v any) { list = m.push(list, aNumber.need(who, v)) })
	return list
}

func mean(m *machine, args []any) any { return average(m, numbers(m, "mean()", args)) }

// average adds integers apart from floats, so that their sum neither overflows nor rounds.
// As in expr, the mean of nothing is 0.
func average(m *machine, list []any) any {
	m.spend(exactWork)
	if len(list) == 0 {
		return 0
	}
	var ints, term big.Int
	var floats float64
	for _, v := range list {
		if n, ok := v.(int); ok {
			ints.Add(&ints, term.SetInt64(int64(n)))
		} else {
			floats += m.float(v)
		}
	}
	if !finite(floats) {
		panic(notFinite("the sum of %s", describe(list)))
	}
	exact := new(big.Rat).SetFloat64(floats)
	exact.Add(exact, new(big.Rat).SetInt(&ints)).Quo(exact, big.NewRat(int64(len(list)), 1))
	if exact.IsInt() && floats == 0 {
		return int(exact.Num().Int64())
	}
	f, _ := exact.Float64()
	return f
}

func median(m *machine, args []any) any {
	list := numbers(m, "median()", args)
	list = m.sorted(list, list, "asc")
	middle := len(list) / 2
	if len(list)%2 == 1 {
		return list[middle]
	}
	return average(m, list[max(middle-1, 0):min(middle+1, len(list))])
}
