package value

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Time is Python's datetime, or its date when DateOnly is set.
type Time struct {
	Moment   time.Time
	DateOnly bool
	// Aware means that the value names its zone. Otherwise Moment is in UTC
	// and stands for a reading of the wall clock.
	Aware bool
}

var errTimeRange = errors.New("the date is out of range")

// naive returns the reading of moment's clock, without its zone.
func naive(moment time.Time) Time {
	_, offset := moment.Zone()
	return Time{Moment: moment.UTC().Add(time.Duration(offset) * time.Second).Truncate(time.Microsecond)}
}

// timeFields are the parts of a Time, from the year to the microsecond.
type timeFields [7]int

var timeFieldNames = []string{"year", "month", "day", "hour", "minute", "second", "microsecond"}

func (t Time) fields() timeFields {
	m := t.Moment
	return timeFields{m.Year(), int(m.Month()), m.Day(), m.Hour(), m.Minute(), m.Second(), m.Nanosecond() / 1000}
}

func (f timeFields) in(zone *time.Location) time.Time {
	return time.Date(f[0], time.Month(f[1]), f[2], f[3], f[4], f[5], f[6]*1000, zone)
}

// with returns a Time of t's kind and zone, if the fields name a real one.
func (t Time) with(f timeFields) (Time, error) {
	if t.Moment = f.in(t.Moment.Location()); t.fields() != f || f[0] < 1 || f[0] > 9999 {
		return Time{}, errTimeRange
	}
	return t, nil
}

// instant returns the moment that t means on this machine.
func (t Time) instant() time.Time {
	if t.Aware {
		return t.Moment
	}
	return t.fields().in(time.Local)
}

// TypeName returns "date" or "datetime".
func (t Time) TypeName() string {
	if t.DateOnly {
		return "date"
	}
	return "datetime"
}

func (t Time) String() string { return t.ISO(" ") }

// Repr is Python's repr().
func (t Time) Repr() string {
	f := t.fields()
	if t.DateOnly {
		return "datetime.date(" + joinNumbers(f[:3], 3) + ")"
	}
	text := "datetime.datetime(" + joinNumbers(f[:], 5)
	if t.Aware {
		text += ", tzinfo=" + t.zone().Repr()
	}
	return text + ")"
}

// joinNumbers leaves out the zeros at the end, past the first few numbers.
func joinNumbers(numbers []int, atLeast int) string {
	for len(numbers) > atLeast && numbers[len(numbers)-1] == 0 {
		numbers = numbers[:len(numbers)-1]
	}
	texts := make([]string, len(numbers))
	for i, n := range numbers {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, ", ")
}

// ISO is Python's isoformat(separator).
func (t Time) ISO(separator string) string {
	if t.DateOnly {
		return t.Moment.Format(time.DateOnly)
	}
	return t.iso(separator, t.clockLayout())
}

func (t Time) clockLayout() string {
	if t.Moment.Nanosecond() >= 1000 {
		return time.TimeOnly + ".000000"
	}
	return time.TimeOnly
}

func (t Time) iso(separator, clockLayout string) string {
	text := t.Moment.Format(time.DateOnly) + separator + t.Moment.Format(clockLayout)
	if t.Aware {
		text += t.zone().offsetText(":")
	}
	return text
}

// comparable reports whether Python orders and subtracts the two.
func (t Time) comparable(other any) (Time, bool) {
	u, ok := other.(Time)
	return u, ok && t.DateOnly == u.DateOnly && t.Aware == u.Aware
}

// Compare orders two dates, or two datetimes that both have or lack a zone.
func (t Time) Compare(other any) (int, bool) {
	u, ok := t.comparable(other)
	return t.Moment.Compare(u.Moment), ok
}

// Binary subtracts another Time, and adds or subtracts a Duration.
func (t Time) Binary(op string, other any, reversed bool) (any, bool, error) {
	if u, ok := t.comparable(other); ok && op == "-" {
		if reversed {
			t, u = u, t
		}
		return Duration(t.Moment.UnixMicro() - u.Moment.UnixMicro()), true, nil
	}
	span, ok := other.(Duration)
	if !ok || (op != "+" && (op != "-" || reversed)) {
		return nil, false, nil
	}
	if t.DateOnly {
		days, _, _ := span.parts()
		span = Duration(days) * microsPerDay
	}
	if op == "-" {
		span = -span
	}
	t.Moment = time.UnixMicro(t.Moment.UnixMicro() + int64(span)).In(t.Moment.Location())
	sum, err := t.with(t.fields())
	return sum, true, err
}

// Now is the template function now(utc=False, fmt=None).
func Now(args []any, kwargs *Map) (any, error) {
	bound, err := bindOptional("now", args, kwargs, "utc", "fmt")
	if err != nil {
		return nil, err
	}
	moment := time.Now()
	if Truth(bound[0]) {
		moment = moment.UTC()
	}
	if Truth(bound[1]) {
		return naive(moment).strftime(bound[1])
	}
	return naive(moment), nil
}

// zone is Python's timezone: a fixed offset in seconds, perhaps with a name.
type zone struct {
	offset int
	name   string
}

func (t Time) zone() zone {
	name, offset := t.Moment.Zone()
	if t.Moment.Location() == time.UTC {
		name = ""
	}
	return zone{offset, name}
}

func (z zone) location() *time.Location { return time.FixedZone(z.name, z.offset) }

func (z zone) span() Duration { return Duration(z.offset) * microsPerSecond }

func (z zone) TypeName() string { return "timezone" }

func (z zone) String() string {
	if z.offset == 0 {
		return cmp.Or(z.name, "UTC")
	}
	return cmp.Or(z.name, "UTC"+z.offsetText(":"))
}

func (z zone) Repr() string {
	switch {
	case z.name != "":
		return "datetime.timezone(" + z.span().Repr() + ", " + Repr(z.name) + ")"
	case z.offset == 0:
		return "datetime.timezone.utc"
	}
	return "datetime.timezone(" + z.span().Repr() + ")"
}

func (z zone) offsetText(colon string) string {
	sign, size := '+', z.offset
	if size < 0 {
		sign, size = '-', -size
	}
	text := fmt.Sprintf("%c%02d%s%02d", sign, size/3600, colon, size/60%60)
	if size%60 != 0 {
		text += fmt.Sprintf("%s%02d", colon, size%60)
	}
	return text
}
