package filters

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gplay/internal/value"
)

func sizeFilters() table {
	return table{
		"filesizeformat": plain(fileSize, opt("binary", false)),
		"human_readable": plain(humanReadable, opt("isbits", false), opt("unit", nil)),
		"human_to_bytes": plain(humanToBytes, opt("default_unit", nil), opt("isbits", false)),
	}
}

// unitLetters has the letter of 1024**i at index i.
const unitLetters = "BKMGTPEZY"

var unitPrefixes = []string{"", "kilo", "mega", "giga", "tera", "peta", "exa", "zetta", "yotta"}

func fileSize(c *call, in any) (any, error) {
	size, ok := asFloat(in)
	c.expect(ok && value.IsFinite(size), "a number", in)
	base, letters, suffix := 1000.0, "BkMGTPEZY", "B"
	if value.Truth(c.arg[0]) {
		base, letters, suffix = 1024, unitLetters, "iB"
	}
	switch {
	case size == 1 || c.err != nil:
		return "1 Byte", nil
	case size < base:
		return value.Str(value.Whole(size)) + " Bytes", nil
	}
	i, next := 1, base*base
	for ; size >= next && i < len(letters)-1; i++ {
		next *= base
	}
	return fmt.Sprintf("%.1f %c%s", base*size/next, letters[i], suffix), nil
}

func humanReadable(c *call, in any) (any, error) {
	size, i := c.number(in), len(unitLetters)-1
	if c.arg[1] == nil {
		for i > 0 && size < math.Ldexp(1, 10*i) {
			i--
		}
	} else if unit := strings.ToUpper(c.text(c.arg[1])); len(unit) == 1 {
		i = max(strings.Index(unitLetters, unit), 0)
	} else {
		i = 0
	}
	unit := "Bytes"
	if value.Truth(c.arg[0]) {
		unit = "bits"
	}
	if i > 0 {
		unit = unitLetters[i:i+1] + unit[:1]
	}
	return fmt.Sprintf("%.2f %s", math.Ldexp(size, -10*i), unit), nil
}

var sizeForm = regexp.MustCompile(`^([0-9]*\.?[0-9]+)\s*([A-Za-z]*)\s*$`)

func humanToBytes(c *call, in any) (any, error) {
	parts := sizeForm.FindStringSubmatch(value.Str(in))
	if parts == nil {
		return nil, fmt.Errorf("%s is not a size", value.Repr(in))
	}
	unit := parts[2]
	if unit == "" && c.arg[0] != nil {
		unit = c.text(c.arg[0])
	}
	short, long := "B", "byte"
	if value.Truth(c.arg[1]) {
		short, long = "b", "bit"
	}
	i := strings.Index(unitLetters, strings.ToUpper(unit[:min(len(unit), 1)]))
	if i < 0 || (len(unit) > 1 && (i == 0 || unit != unitLetters[i:i+1]+short) && strings.ToLower(unit) != unitPrefixes[i]+long) {
		return nil, fmt.Errorf("%s is not a unit such as M, M%s or mega%s", value.Repr(unit), short, long)
	}
	size, err := strconv.ParseFloat(parts[1], 64)
	size = math.Ldexp(size, 10*i)
	if err != nil || !value.IsFinite(size) {
		return nil, errNotFinite
	}
	return value.Whole(math.RoundToEven(size)), nil
}
