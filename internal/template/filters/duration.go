package filters

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"gplay/internal/template/jinja"
	"gplay/internal/value"
)

// durationFilters are community.general's to_seconds and its kin.
func durationFilters() table {
	days := []jinja.Param{opt("year", 365), opt("month", 30)}
	filters := table{"to_time_unit": plain(func(c *call, in any) (any, error) {
		unit := c.text(c.arg[0])
		c.arg = c.arg[1:]
		return c.duration(in, unit)
	}, append([]jinja.Param{opt("unit", "ms")}, days...)...)}
	for unit := range strings.FieldsSeq("milliseconds seconds minutes hours days weeks months years") {
		filters["to_"+unit] = variadic(jinja.Plain, func(c *call, in any) (any, error) { return c.duration(in, unit) }, days...)
	}
	return filters
}

// milliseconds returns the length of a unit of time.
func (c *call) milliseconds(unit string) float64 {
	const day = 86_400_000
	if len(unit) > 2 {
		unit = strings.TrimRight(unit, "s")
	}
	switch unit {
	case "ms", "msec", "msecond", "millisecond":
		return 1
	case "s", "sec", "second":
		return 1000
	case "m", "min", "minute":
		return 60_000
	case "h", "hour":
		return 3_600_000
	case "d", "day":
		return day
	case "w", "week":
		return 7 * day
	case "mo", "month":
		return c.number(c.arg[1]) * day
	case "y", "year":
		return c.number(c.arg[0]) * day
	}
	c.fail(fmt.Errorf("'%s' is not a unit of time", unit))
	return 1
}

var durationTerm = regexp.MustCompile(`^(-?\d+)([a-z]+)$`)

func (c *call) duration(in any, unit string) (any, error) {
	total := 0.0
	for term := range strings.FieldsSeq(c.text(in)) {
		parts := durationTerm.FindStringSubmatch(term)
		if parts == nil {
			return nil, fmt.Errorf("%s is not a duration such as 90s", value.Repr(term))
		}
		amount, _ := strconv.ParseFloat(parts[1], 64)
		total += float64(amount * c.milliseconds(parts[2]))
	}
	total /= c.milliseconds(unit)
	if !value.IsFinite(total) {
		return nil, errNotFinite
	}
	return strconv.ParseFloat(strconv.FormatFloat(total, 'f', 12, 64), 64)
}
