package value

import "time"

// Time is Python's datetime, or its date when DateOnly is set.
type Time struct {
	Moment   time.Time
	DateOnly bool
	// Aware means that the value names its zone. Otherwise Moment is in UTC
	// and stands for a reading of the wall clock.
	Aware bool
}

// TypeName returns "date" or "datetime".
func (t Time) TypeName() string {
	if t.DateOnly {
		return "date"
	}
	return "datetime"
}

func (t Time) String() string { return t.ISO(" ") }

// ISO is Python's isoformat(separator).
func (t Time) ISO(separator string) string {
	text := t.Moment.Format(time.DateOnly)
	if t.DateOnly {
		return text
	}
	text += separator + t.Moment.Format(time.TimeOnly)
	if t.Moment.Nanosecond() >= 1000 {
		text += t.Moment.Format(".000000")
	}
	if t.Aware {
		text += t.Moment.Format("-07:00")
	}
	return text
}
