package expr

import (
	"math"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for hosts that have no time zone database

	"github.com/looptrail/looptrail/internal/duration"
)

var timeFunctions = map[string]function{
	"now":      takes(now, aZone).lastOptional(1),
	"date":     takes(date, aText|aTime, aText, aText).lastOptional(2),
	"duration": takes(toDuration, aText|aDuration),
	"timezone": takes(func(_ *machine, args []any) any { return zone(args[0].(string)) }, aText),
}

func now(m *machine, args []any) any {
	// Round(0) drops the monotonic reading, which a replay would not have.
	return m.env.Now.Round(0).In(argument(args, 0, time.UTC).(*time.Location))
}

var libraryDate = library("date")

// date always names a zone to expr's own function, which would otherwise consult the host's.
func date(m *machine, args []any) any {
	if aTime.holds(args[0]) {
		return args[0]
	}
	m.spend(exactWork)
	in := zone(argument(args, 2, "UTC").(string))
	return checkedTime(libraryDate(m, append([]any{in}, args[:min(len(args), 2)]...)).(time.Time))
}

func toDuration(m *machine, args []any) any {
	text, ok := args[0].(string)
	if !ok {
		return args[0]
	}
	m.spend(exactWork)
	text, negative := strings.CutPrefix(text, "-")
	d, err := duration.Parse(text)
	if err != nil {
		panic(fault(err.Error()))
	}
	if negative {
		return -d
	}
	return d
}

// zones caches *time.Location by name, since loading one reads a file.
var zones sync.Map

func zone(name string) *time.Location {
	if cached, ok := zones.Load(name); ok {
		return cached.(*time.Location)
	}
	// The host's own zone differs between workers, and other spellings of a path would fill the cache.
	plain := name != "Local" && name != "localtime" && !strings.Contains(name, ".") && !strings.Contains(name, "//")
	location, err := time.LoadLocation(name)
	if err != nil || !plain {
		panic(faultf(`%s is not a time zone; name one like "Europe/Paris" or "UTC"`, describe(name)))
	}
	zones.Store(name, location)
	return location
}

// checkedTime refuses a time that RFC 3339 cannot write.
func checkedTime(t time.Time) time.Time {
	if year := t.UTC().Year(); year < 0 || year > 9999 {
		panic(faultf("a time overflows into the year %d; keep it within the years 0 to 9999", year))
	}
	return t
}

func checkedDuration(nanos int, fits bool) time.Duration {
	if !fits {
		panic(fault("a duration overflows the limit of 106751d; compute with .Unix() seconds instead"))
	}
	return time.Duration(nanos)
}

func roundedDuration(nanos float64) time.Duration {
	return checkedDuration(int(math.Round(nanos)), math.Abs(nanos) < 1<<63)
}

func addTimes(a, b any) any {
	if aDuration.holds(a) && aTime.holds(b) {
		a, b = b, a
	}
	if d, ok := b.(time.Duration); ok {
		switch a := a.(type) {
		case time.Time:
			return checkedTime(a.Add(d))
		case time.Duration:
			return checkedDuration(addInts(int(a), int(d)))
		}
	}
	return nil
}

func subtractTimes(a, b any) any {
	switch b := b.(type) {
	case time.Duration:
		if (aTime | aDuration).holds(a) {
			return addTimes(a, negate(b))
		}
	case time.Time:
		if a, ok := a.(time.Time); ok {
			d := a.Sub(b) // saturates
			return checkedDuration(int(d), b.Add(d).Equal(a))
		}
	}
	return nil
}

func multiplyDuration(a, b any) any {
	if aDuration.holds(b) {
		a, b = b, a
	}
	d, ok := a.(time.Duration)
	if !ok || !aNumber.holds(b) {
		return nil
	}
	if n, ok := integer(b); ok {
		return checkedDuration(multiplyInts(int(d), n))
	}
	return roundedDuration(float64(d) * toFloat(b))
}

func divideDuration(a, b any) any {
	d, ok := a.(time.Duration)
	if !ok || !(aNumber | aDuration).holds(b) {
		return nil
	}
	unit, isDuration := b.(time.Duration)
	if isDuration && unit == 0 || !isDuration && toFloat(b) == 0 {
		panic(byZero(d))
	}
	if isDuration {
		return float64(d) / float64(unit)
	}
	return roundedDuration(float64(d) / toFloat(b))
}
