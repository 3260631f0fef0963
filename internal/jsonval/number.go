package jsonval

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// floatDigits is how many decimal digits always survive a trip through a float64.
const floatDigits = 15

func parseNumber(text []byte, integer bool) any {
	if integer {
		if n, err := strconv.Atoi(string(text)); err == nil {
			return n
		}
		return json.Number(text)
	}
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		return json.Number(text)
	}
	if len(text) <= floatDigits && math.Abs(f) > 1e-300 {
		return Number(f)
	}
	written := json.Number(text)
	if CompareNumbers(written, json.Number(strconv.FormatFloat(f, 'e', -1, 64))) != 0 {
		return written
	}
	return Number(f)
}

// Number is f as it reads back once it is encoded: an int if it is whole, and exact as one. So a value does not
// depend on whether it has been stored.
func Number(f float64) any {
	if f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return int(f)
	}
	return f
}

// appendFloat writes an exponent from 2^53 up, so that a rounded number never reads back as an exact integer.
func appendFloat(out []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case size == 0:
		return append(out, '0')
	case size < 1e-6 || size >= 1<<53:
		return strconv.AppendFloat(out, f, 'e', -1, 64)
	}
	return strconv.AppendFloat(out, f, 'f', -1, 64)
}

// CompareNumbers orders two valid JSON numbers exactly, as cmp.Compare does, in time linear in their length.
func CompareNumbers(a, b json.Number) int {
	x, y := parseDecimal(string(a)), parseDecimal(string(b))
	if x.sign != y.sign {
		return cmp.Compare(x.sign, y.sign)
	}
	return x.sign * cmp.Or(cmp.Compare(x.exponent, y.exponent), strings.Compare(x.digits, y.digits))
}

// decimal is sign × 0.digits × 10^exponent, where digits neither starts nor ends with a zero.
type decimal struct {
	sign     int
	digits   string
	exponent int64
}

func parseDecimal(text string) decimal {
	d := decimal{sign: 1}
	if rest, negative := strings.CutPrefix(text, "-"); negative {
		d.sign, text = -1, rest
	}
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		// Out of range, ParseInt gives the nearest bound, which leaves room for the shift below.
		d.exponent, _ = strconv.ParseInt(text[i+1:], 10, 62)
		text = text[:i]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return decimal{}
	}
	d.exponent += int64(len(digits) - len(fraction))
	d.digits = strings.TrimRight(digits, "0")
	return d
}
