package external

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"gplay/internal/value"
	"gplay/modules"
	"gplay/modules/internal/kit"
)

var objectStart = regexp.MustCompile(`(?m)^[ \t]*\{`)

// parseOutput returns a module's result, and an error if that says it failed.
func parseOutput(out modules.Output) (*modules.Map, error) {
	result, junk := findObject(out.Stdout)
	if result == nil {
		return value.MapOf("module_stdout", string(out.Stdout), "module_stderr", string(out.Stderr), "rc", out.Code), noResult(out)
	}
	warnings := value.NewList()
	for _, key := range []string{"warnings", "deprecations"} {
		warnings.Append(messages(result.Field(key))...)
		result.Delete(key)
	}
	if junk != "" {
		warnings.Append("the module printed more after its result: " + junk)
	}
	for _, key := range result.Keys() {
		if strings.HasPrefix(value.Str(key), "_ansible_") {
			result.Delete(key)
		}
	}
	if warnings.Len() > 0 {
		result.Set("warnings", warnings)
	}
	failed, stated := result.Lookup("failed")
	code := result.Field("rc")
	if value.Truth(failed) || !stated && code != nil && value.Str(code) != "0" {
		if message := result.Field("msg"); message != nil {
			return result, errors.New(value.Str(message))
		}
		return result, errors.New("the module failed, and gave no message")
	}
	return result, nil
}

// findObject reads the JSON object that starts a line, and returns what follows.
func findObject(output []byte) (object *modules.Map, junk string) {
	start := objectStart.FindIndex(output)
	if start == nil {
		return nil, ""
	}
	text := output[start[0]:]
	// This only finds the end. It fails on NaN, which Python writes.
	if decoder := json.NewDecoder(bytes.NewReader(text)); decoder.Decode(new(json.RawMessage)) == nil {
		text, junk = text[:decoder.InputOffset()], string(bytes.TrimSpace(text[decoder.InputOffset():]))
	}
	parsed, err := value.ParseJSON(text)
	if err != nil {
		return nil, ""
	}
	object, _ = unwrap(parsed).(*modules.Map)
	return object, junk
}

func noResult(out modules.Output) error {
	complaint := strings.TrimSpace(string(out.Stderr))
	lastLine := complaint[strings.LastIndexByte(complaint, '\n')+1:]
	return fmt.Errorf("the module printed no JSON object and ended with exit code %d: %s", out.Code, cmp.Or(lastLine, "see module_stdout"))
}

// unwrap replaces the typed objects that ansible-core's helpers write, such as
// warnings and dates, with their plain values.
func unwrap(v any) any {
	switch v := v.(type) {
	case *value.List:
		return value.NewList(kit.Map(v.Items(), unwrap)...)
	case *value.Map:
		if v.Has("__ansible_type") {
			for _, key := range []string{"event", "msg", "value", "iso8601"} {
				if inner, ok := v.Lookup(key); ok {
					return unwrap(inner)
				}
			}
		}
		for _, key := range v.Keys() {
			item, _ := v.Get(key)
			v.Set(key, unwrap(item))
		}
	}
	return v
}

func messages(v any) []any {
	items, isList := value.AsSlice(v)
	if !isList && v != nil {
		items = []any{v}
	}
	var texts []any
	for _, item := range items {
		if described, ok := item.(*value.Map); ok {
			item = described.Field("msg")
		}
		texts = append(texts, value.Str(item))
	}
	return texts
}
