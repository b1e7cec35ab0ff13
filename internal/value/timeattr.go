package value

import (
	"fmt"
	"slices"
	"time"
)

// bindOptional matches arguments to names, and gives nil for those left out.
func bindOptional(function string, args []any, kwargs *Map, names ...string) ([]any, error) {
	if len(args) > len(names) {
		return nil, fmt.Errorf("%s() takes at most %d argument(s), but got %d", function, len(names), len(args))
	}
	bound := make([]any, len(names))
	copy(bound, args)
	for key, v := range kwargs.All() {
		i := slices.Index(names, Str(key))
		if i < len(args) {
			return nil, fmt.Errorf("%s() got an unexpected or repeated argument %s", function, Repr(key))
		}
		bound[i] = v
	}
	for _, v := range bound {
		if undefined, ok := v.(*Undefined); ok {
			return nil, undefined.Err()
		}
	}
	return bound, nil
}

// getter returns a method that takes no arguments.
func getter(name string, result any) Func {
	return func(args []any, kwargs *Map) (any, error) {
		_, err := bindOptional(name, args, kwargs)
		return result, err
	}
}

// method returns a method whose arguments are all optional.
func method(name string, run func(bound []any) (any, error), params ...string) Func {
	return func(args []any, kwargs *Map) (any, error) {
		bound, err := bindOptional(name, args, kwargs, params...)
		if err != nil {
			return nil, err
		}
		return run(bound)
	}
}

// Attr returns the attributes and methods of Python's date and datetime.
func (t Time) Attr(name string) (any, bool) {
	if i := slices.Index(timeFieldNames, name); i >= 0 {
		return t.fields()[i], i < 3 || !t.DateOnly
	}
	weekday := mondayFirst(t.Moment)
	switch name {
	case "weekday":
		return getter(name, weekday), true
	case "isoweekday":
		return getter(name, weekday+1), true
	case "isocalendar":
		year, week := t.Moment.ISOWeek()
		return getter(name, Tuple{year, week, weekday + 1}), true
	case "toordinal":
		const firstDay = -62135596800
		return getter(name, int(naive(t.Moment).Moment.Unix()-firstDay)/86400+1), true
	case "ctime":
		return getter(name, t.Moment.Format(time.ANSIC)), true
	case "strftime":
		return method(name, func(bound []any) (any, error) { return t.strftime(bound[0]) }, "format"), true
	case "replace":
		return Func(t.replace), true
	case "fromtimestamp", "utcfromtimestamp":
		return method(name, func(bound []any) (any, error) { return t.fromTimestamp(bound[0], name) }, "timestamp"), true
	}
	if t.DateOnly {
		return getter(name, t.String()), name == "isoformat"
	}
	return t.clockAttr(name)
}

func mondayFirst(moment time.Time) int { return (int(moment.Weekday()) + 6) % 7 }

func (t Time) clockAttr(name string) (any, bool) {
	var tzinfo, offset, zoneName any
	if t.Aware {
		tzinfo, offset, zoneName = t.zone(), t.zone().span(), t.zone().String()
	}
	switch name {
	case "tzinfo":
		return tzinfo, true
	case "utcoffset":
		return getter(name, offset), true
	case "tzname":
		return getter(name, zoneName), true
	case "dst":
		return getter(name, nil), true
	case "timestamp":
		return getter(name, float64(t.instant().UnixMicro())/1e6), true
	case "date":
		f := t.fields()
		return getter(name, Time{Moment: timeFields{f[0], f[1], f[2]}.in(time.UTC), DateOnly: true}), true
	case "time":
		f := t.fields()
		return getter(name, clock{Time{Moment: timeFields{1900, 1, 1, f[3], f[4], f[5], f[6]}.in(time.UTC)}}), true
	case "isoformat":
		return method(name, t.isoformat, "sep", "timespec"), true
	case "astimezone":
		return method(name, t.astimezone, "tz"), true
	}
	return nil, false
}

var clockLayouts = map[string]string{
	"hours": "15", "minutes": "15:04", "seconds": "15:04:05", "milliseconds": "15:04:05.000", "microseconds": "15:04:05.000000",
}

func (t Time) isoformat(bound []any) (any, error) {
	separator, layout := "T", t.clockLayout()
	if bound[0] != nil {
		separator = Str(bound[0])
	}
	if bound[1] != nil && bound[1] != "auto" {
		layout = clockLayouts[Str(bound[1])]
	}
	if layout == "" || len(Chars(separator)) != 1 {
		return nil, fmt.Errorf("isoformat() needs one character and a known timespec, not %s", Repr(Tuple(bound)))
	}
	return t.iso(separator, layout), nil
}

func (t Time) astimezone(bound []any) (any, error) {
	target, ok := bound[0].(zone)
	if bound[0] == nil {
		target.name, target.offset = t.instant().Local().Zone()
	} else if !ok {
		return nil, fmt.Errorf("astimezone() needs a timezone, not a %s", TypeName(bound[0]))
	}
	return Time{Moment: t.instant().In(target.location()), Aware: true}, nil
}

func (t Time) replace(args []any, kwargs *Map) (any, error) {
	names := append(slices.Clone(timeFieldNames), "tzinfo")
	if t.DateOnly {
		names = names[:3]
	}
	bound, err := bindOptional("replace", args, kwargs, names...)
	if err != nil {
		return nil, err
	}
	f := t.fields()
	for i, v := range bound {
		n, isInt := AsInt(v)
		z, isZone := v.(zone)
		switch {
		case i >= len(args) && !kwargs.Has(names[i]):
		case i < len(f) && isInt:
			f[i] = n
		case i == len(f) && (isZone || v == nil):
			t.Moment, t.Aware = t.Moment.In(z.location()), isZone
		default:
			return nil, fmt.Errorf("replace() cannot take a %s as %s", TypeName(v), names[i])
		}
	}
	return t.with(f)
}

// FromTimestamp returns the moment that many seconds after the start of 1970.
func FromTimestamp(seconds float64) (time.Time, error) {
	span, err := durationOf(seconds * float64(microsPerSecond))
	return time.UnixMicro(int64(span)), err
}

func (t Time) fromTimestamp(v any, name string) (any, error) {
	seconds, ok := AsFloat(v)
	if !ok {
		return nil, fmt.Errorf("%s() needs a number, not a %s", name, TypeName(v))
	}
	moment, err := FromTimestamp(seconds)
	if err != nil {
		return nil, err
	} else if name == "utcfromtimestamp" {
		moment = moment.UTC()
	}
	f := naive(moment).fields()
	if t.DateOnly {
		f = timeFields{f[0], f[1], f[2]}
	}
	return Time{DateOnly: t.DateOnly}.with(f)
}

// clock is Python's time: a time of day.
type clock struct{ at Time }

func (c clock) TypeName() string { return "time" }

func (c clock) String() string { return c.at.Moment.Format(c.at.clockLayout()) }

func (c clock) Repr() string {
	f := c.at.fields()
	return "datetime.time(" + joinNumbers(f[3:], 2) + ")"
}

func (c clock) Compare(other any) (int, bool) {
	d, ok := other.(clock)
	return c.at.Moment.Compare(d.at.Moment), ok
}

func (c clock) Attr(name string) (any, bool) {
	if name == "strftime" || slices.Contains(timeFieldNames[3:], name) {
		return c.at.Attr(name)
	}
	return getter(name, c.String()), name == "isoformat"
}
