package inspect

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"gplay/internal/python/pycsv"
	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/internal/kit"
)

// ReadCSV is the module read_csv.
var ReadCSV = modules.Define(modules.Info{
	Name: "read_csv", ReadAhead: true, Collection: "community.general", CheckMode: true,
	Summary: "Reads a CSV file of the host into a list or a dict of rows.",
	Notes: []string{
		"The file must be UTF-8, and at most 512 MiB. A field may be of any length, where Ansible stops at 131,072 characters.",
		"A field that a row lacks is null. Fields beyond the last column are a list under the key `\"null\"`.",
	},
}, readCSV)

type readCSVArgs struct {
	Path       modules.Path `arg:"path,required" aliases:"filename" doc:"The file."`
	Key        *string      `arg:"key" doc:"The column by which the rows go into dict. Without it, they go into list."`
	Unique     bool         `arg:"unique" default:"true" doc:"Fail if two rows have the same key. Otherwise the last one counts."`
	FieldNames *[]string    `arg:"fieldnames" doc:"The names of the columns, for a file without a header."`
	Dialect    string       `arg:"dialect" default:"excel" choices:"excel,excel-tab,unix" doc:"excel-tab has tabs between fields, and the others commas."`
	Delimiter  *string      `arg:"delimiter" doc:"The character between fields, in place of the dialect's."`
	SkipSpaces bool         `arg:"skipinitialspace" doc:"Drop the spaces at the start of a field."`
	Strict     bool         `arg:"strict" doc:"Fail on text after a closing quote, and on a quote that is never closed."`
}

type readCSVResult struct {
	modules.Result
	List []*modules.Map `result:"list" doc:"The rows, each a dict by column. Empty with key."`
	Dict *modules.Map   `result:"dict" doc:"The rows by their key. Empty without key."`
}

// nullKey is what Ansible's results, which travel as JSON, make of the key None.
const nullKey = "null"

func readCSV(ctx context.Context, t *modules.Task, a *readCSVArgs) (*readCSVResult, error) {
	dialect, err := pycsv.Named(a.Dialect, a.Delimiter)
	if err != nil {
		return nil, err
	}
	dialect.SkipSpaces, dialect.Strict = a.SkipSpaces, a.Strict
	data, err := readFile(ctx, t, a.Path)
	if err != nil {
		return nil, err
	}
	if !utf8.Valid(data) {
		return nil, fmt.Errorf("%s: line %d: the text is not UTF-8", a.Path, firstInvalidLine(string(data)))
	}
	var names []any
	if a.FieldNames != nil {
		names = append([]any{}, value.ListOf(*a.FieldNames).Items()...)
	}
	var rows []*modules.Map
	names, err = dialect.Records(string(data), names, func(row *modules.Map) error {
		if further, ok := row.Get(nil); ok {
			row.Delete(nil)
			row.Set(nullKey, further)
		}
		rows = append(rows, row)
		return ctx.Err()
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", a.Path, err)
	}
	if a.Key == nil {
		return &readCSVResult{List: rows, Dict: value.NewMap(0)}, nil
	}
	return rowsByKey(rows, names, *a.Key, a.Unique)
}

//nolint:staticcheck // These are Ansible's texts, which start with a capital.
func rowsByKey(rows []*modules.Map, names []any, key string, unique bool) (*readCSVResult, error) {
	if !slices.Contains(names, any(key)) {
		return nil, fmt.Errorf("Key '%s' was not found in the CSV header fields: %s", key, strings.Join(kit.Map(names, value.Str), ", "))
	}
	byKey := value.NewMap(len(rows))
	for _, row := range rows {
		name, ok := row.Field(key).(string)
		if !ok {
			name = nullKey
		}
		if unique && byKey.Has(name) {
			return nil, fmt.Errorf("Key '%s' is not unique for value '%s'", key, name)
		}
		byKey.Set(name, row)
	}
	return &readCSVResult{Dict: byKey}, nil
}

func firstInvalidLine(text string) int {
	return 1 + slices.IndexFunc(strings.Split(text, "\n"), func(line string) bool { return !utf8.ValidString(line) })
}
