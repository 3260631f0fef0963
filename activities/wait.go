package activities

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a machine may have no zone database

	"github.com/looptrail/looptrail/history/flow"
	"github.com/looptrail/looptrail/internal/excerpt"
	"github.com/looptrail/looptrail/internal/outcome"
	"github.com/looptrail/looptrail/internal/shape"
)

var waitOutcome = typed(definition{
	spec: outcome.Spec{
		Type:        "wait",
		Title:       "Wait",
		Group:       outcome.Flow,
		Description: "Waits for a while, or until a time.",
		Waits:       true,
		Check:       checkWait,
		Output:      yields(shape.Object("")),
		Start:       map[string]any{"for": "1h"},
	},
	mode: pure,
}, runWait)

type waitInput struct {
	For      *time.Duration `param:"for,common" doc:"How long to wait."`
	Until    string         `param:"until,common" doc:"When to go on, such as 2031-05-17 09:30. A past time ends the wait at once."`
	Timezone string         `param:"timezone" title:"Time zone" holds:"timezone" doc:"The zone of an until that has no offset, such as Europe/Berlin. Default: UTC."`
}

func checkWait(with map[string]any) []outcome.Fault {
	var faults []outcome.Fault
	switch hasFor, hasUntil := with["for"] != nil, with["until"] != nil; {
	case hasFor && hasUntil:
		faults = append(faults, fault("until", "for and until are both given; keep one"))
	case !hasFor && !hasUntil:
		faults = append(faults, fault("", "neither for nor until has a value; give a duration in for, or a time in until"))
	case hasFor && with["timezone"] != nil:
		faults = append(faults, fault("timezone", "timezone applies only to until; remove it"))
	}
	if name, ok := asText(with["timezone"]); ok {
		if _, err := loadZone(name); err != nil {
			faults = append(faults, fault("timezone", "%v", err))
		}
	}
	if text, ok := asText(with["until"]); ok {
		if _, err := parseUntil(text, time.UTC); err != nil {
			faults = append(faults, fault("until", "%v", err))
		}
	}
	return faults
}

func runWait(_ context.Context, _ *Registry, call outcome.Call, in waitInput) (outcome.Result, error) {
	until, err := in.deadline(call.Now)
	if err != nil {
		return failure(flow.CodeExpression, "%v", err), nil
	}
	result := outcome.Result{Output: map[string]any{}}
	if until.After(call.Now) {
		result.Wait = &flow.Wait{For: flow.ForClock, Until: until.UTC()}
	}
	return result, nil
}

func (in waitInput) deadline(now time.Time) (time.Time, error) {
	if in.For != nil {
		return now.Add(*in.For), nil
	}
	zone, err := loadZone(in.Timezone)
	if err != nil {
		return time.Time{}, err
	}
	until, err := parseUntil(in.Until, zone)
	if err == nil && until.UTC().Year() > 9999 {
		err = errors.New("until is after the year 9999 in UTC; give an earlier time")
	}
	return until, err
}

// zones holds a *time.Location by name, since time.LoadLocation reads and parses a file each time.
var zones sync.Map

func loadZone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local { // Local would differ from worker to worker
		return nil, fmt.Errorf("timezone %q is not known; give an IANA name such as Europe/Berlin, or UTC", excerpt.Cut(name, 60))
	}
	zones.Store(name, zone)
	return zone, nil
}

var (
	isoTime    = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[T ](\d\d?:\d\d)(:\d\d(?:[.,]\d+)?)? ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?$`)
	dayOrMonth = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d+`)
	halfDay    = regexp.MustCompile(`\d ?[AP]M\b`)
	shortZone  = regexp.MustCompile(`^\d{4}-.*:\d\d ?[A-Z]{2,5}$`)
	bareNumber = regexp.MustCompile(`^[\d.]+$`)
)

// parseUntil reads a year-first time. zone applies only if the text has no offset.
func parseUntil(text string, zone *time.Location) (time.Time, error) {
	upper := strings.ToUpper(strings.TrimSpace(text))
	match := isoTime.FindStringSubmatch(upper)
	if match == nil {
		return time.Time{}, fmt.Errorf("until %q %s; write it like 2031-05-17, 2031-05-17 09:30 or 2031-05-17T09:30:00+02:00",
			excerpt.Cut(text, 60), misspelling(upper))
	}
	date, clock, seconds, offset := match[1], match[2], match[3], match[4]
	if clock == "" {
		clock = "00:00"
	}
	if seconds == "" {
		seconds = ":00"
	}
	digits := "+0000"
	if strings.ContainsAny(offset, "+-") {
		digits = (strings.Replace(offset, ":", "", 1) + "00")[:len(digits)]
	}
	t, err := time.Parse("2006-01-02 15:04:05-0700", date+" "+clock+seconds+digits)
	if err != nil {
		return time.Time{}, fmt.Errorf("until %q is no real date and time; check its month, day, hour and offset", excerpt.Cut(text, 60))
	}
	if offset == "" {
		t = onClocksOf(zone, t)
	}
	return t, nil
}

func misspelling(text string) string {
	switch {
	case dayOrMonth.MatchString(text):
		return "is ambiguous, as either the day or the month may come first"
	case halfDay.MatchString(text):
		return "is not on the 24-hour clock"
	case shortZone.MatchString(text):
		return "is ambiguous, as zones share abbreviations (name the zone in timezone)"
	case bareNumber.MatchString(text):
		return "is ambiguous, as a number may count seconds or milliseconds"
	default:
		return "is not a time"
	}
}

// onClocksOf returns when the zone's clocks show what wall shows in UTC. A time that they show twice is
// the first; one that they skip moves forward by the gap. time.Date promises neither.
func onClocksOf(zone *time.Location, wall time.Time) time.Time {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before := wall.Add(-offsetAt(wall.Add(-24 * time.Hour)))
	if after := wall.Add(-offsetAt(before)); offsetAt(after) == offsetAt(before) {
		return after
	}
	return before
}
