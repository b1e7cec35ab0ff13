package methods

import (
	"fmt"
	"strings"
	"time"

	"gplay/internal/python/datetime"
	"gplay/internal/value"
)

var dateMethods = map[string]method[value.Time]{
	"weekday":    simple(func(t value.Time) any { return datetime.Weekday(t.Moment) }),
	"isoweekday": simple(func(t value.Time) any { return datetime.Weekday(t.Moment) + 1 }),
	"isocalendar": simple(func(t value.Time) any {
		year, week := t.Moment.ISOWeek()
		return value.Tuple{year, week, datetime.Weekday(t.Moment) + 1}
	}),
	"toordinal": simple(func(t value.Time) any {
		const firstDay = -62135596800
		return int(value.Naive(t.Moment).Moment.Unix()-firstDay)/86400 + 1
	}),
	"ctime":            simple(func(t value.Time) any { return t.Moment.Format(time.ANSIC) }),
	"isoformat":        simple(value.Time.String),
	"strftime":         {"format=", strftime},
	"replace":          {"year= month= day=", replaceFields},
	"fromtimestamp":    fromTimestamp(time.Local),
	"utcfromtimestamp": fromTimestamp(time.UTC),
}

// datetimeMethods add to dateMethods, or replace them.
var datetimeMethods = map[string]method[value.Time]{
	"utcoffset":  ofZone(func(z value.Zone) any { return z.Span() }),
	"tzname":     ofZone(func(z value.Zone) any { return z.String() }),
	"dst":        ofZone(func(value.Zone) any { return nil }),
	"timestamp":  simple(func(t value.Time) any { return float64(t.Instant().UnixMicro()) / 1e6 }),
	"date":       simple(func(t value.Time) any { return value.Time{Moment: dayOf(t.Fields()).In(time.UTC), DateOnly: true} }),
	"time":       simple(timeOfDay),
	"isoformat":  {"sep= timespec=", isoformat},
	"astimezone": {"tz=", inZone},
	"replace":    {strings.Join(value.TimeFieldNames, "= ") + "= tzinfo=", replaceFields},
}

var clockMethods = map[string]method[value.Clock]{
	"isoformat": simple(value.Clock.String),
	"strftime":  {"format=", func(c value.Clock, a *arguments) (any, error) { return strftime(c.At, a) }},
}

var durationMethods = map[string]method[value.Duration]{
	"total_seconds": simple(func(d value.Duration) any { return float64(d) / 1e6 }),
}

func timeMethod(t value.Time, name string) (any, bool) {
	if bound, ok := bind(datetimeMethods, t, name); ok && !t.DateOnly {
		return bound, true
	}
	return bind(dateMethods, t, name)
}

func ofZone(get func(value.Zone) any) method[value.Time] {
	return simple(func(t value.Time) any {
		if !t.Aware {
			return nil
		}
		return get(t.Zone())
	})
}

func dayOf(f value.TimeFields) value.TimeFields { return value.TimeFields{f[0], f[1], f[2]} }

func timeOfDay(t value.Time) any {
	f := t.Fields()
	return value.Clock{At: value.Time{Moment: value.TimeFields{1900, 1, 1, f[3], f[4], f[5], f[6]}.In(time.UTC)}}
}

func strftime(t value.Time, a *arguments) (any, error) {
	return datetime.Format(a.asText(a.at(0)), t), nil
}

var clockLayouts = map[string]string{
	"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
}

func isoformat(t value.Time, a *arguments) (any, error) {
	separator, precision := a.text(0, "T"), a.text(1, "auto")
	switch {
	case len(value.Chars(separator)) != 1:
	case precision == "auto":
		return t.ISO(separator), nil
	case clockLayouts[precision] != "":
		return t.ISOWith(separator, clockLayouts[precision]), nil
	}
	return nil, fmt.Errorf("isoformat() needs one character and a known timespec, not %q and %q", separator, precision)
}

func inZone(t value.Time, a *arguments) (any, error) {
	target, ok := a.at(0).(value.Zone)
	if a.at(0) == nil {
		target.Name, target.Offset = t.Instant().Local().Zone()
	} else if !ok {
		a.wrongType("a timezone", a.at(0))
	}
	return value.Time{Moment: t.Instant().In(target.Location()), Aware: true}, nil
}

func replaceFields(t value.Time, a *arguments) (any, error) {
	f := t.Fields()
	for i := range f {
		f[i] = a.number(i, f[i])
	}
	if a.has(len(f)) {
		zone, isZone := a.at(len(f)).(value.Zone)
		if !isZone && a.at(len(f)) != nil {
			a.wrongType("a timezone", a.at(len(f)))
		}
		t.Moment, t.Aware = t.Moment.In(zone.Location()), isZone
	}
	return t.With(f)
}

func fromTimestamp(zone *time.Location) method[value.Time] {
	return method[value.Time]{"timestamp=", func(t value.Time, a *arguments) (any, error) {
		seconds, ok := value.AsFloat(a.at(0))
		if !ok {
			a.wrongType("a number", a.at(0))
		}
		moment, err := datetime.FromTimestamp(seconds)
		if err != nil {
			return nil, err
		}
		f := value.Naive(moment.In(zone)).Fields()
		if t.DateOnly {
			f = dayOf(f)
		}
		return value.Time{DateOnly: t.DateOnly}.With(f)
	}}
}
