package report

import (
	"cmp"
	"encoding/json"
	"strings"

	yamlv3 "gopkg.in/yaml.v3"

	"gplay/engine/event"
	"gplay/internal/fqcn"
	"gplay/internal/value"
	"gplay/internal/yaml"
)

// detailsOf returns a copy of the whole result.
func detailsOf(r event.Result) *value.Map { return mapOf(r.Details) }

// customStats parts the figures of set_stats into the hosts' and the run's own.
func customStats(stats json.Marshaler) (byHost, ofRun *value.Map) {
	if stats == nil {
		return value.NewMap(0), value.NewMap(0)
	}
	byHost = mapOf(stats)
	ofRun = part(byHost, "_run").Clone()
	byHost.Delete("_run")
	return byHost, ofRun
}

func mapOf(details json.Marshaler) *value.Map {
	data, err := details.MarshalJSON()
	if err != nil {
		return value.MapOf("msg", err.Error())
	}
	parsed, _ := value.ParseJSON(data)
	if details, isMap := parsed.(*value.Map); isMap {
		return details
	}
	return value.MapOf("msg", string(data))
}

// eachIncludeResult calls take with the result that Ansible gives each host of an include.
func eachIncludeResult(e event.Included, take func(event.Result)) {
	details := json.RawMessage(asJSON(value.MapOf("changed", false, "include", e.Name), nil))
	for _, host := range e.Hosts {
		take(event.Result{Task: e.Task, Host: host, Status: event.OK, Details: details})
	}
}

// essentials returns the details of r without what its line says already.
func essentials(r event.Result) *value.Map {
	isDebug := fqcn.Short(r.Task.Action) == "debug"
	// Writing ansible_loop for each item would cost the square of a loop's length.
	if lazy, ok := r.Details.(interface{ Without(string) json.Marshaler }); ok && isDebug {
		r.Details = lazy.Without("ansible_loop")
	}
	details := detailsOf(r)
	omitted := []any{"failed", "skipped", "diff", "warnings"}
	if isDebug {
		omitted = append(omitted, "changed", "ansible_loop", "ansible_loop_var", "ansible_index_var")
		if r.Looped {
			omitted = append(omitted, "results")
		}
		// With "var", a loop's variables may be the very ones to show.
		if details.Has("msg") {
			omitted = append(omitted, details.Field("ansible_loop_var"), details.Field("ansible_index_var"))
		}
	}
	for _, key := range omitted {
		details.Delete(key)
	}
	return details
}

// asJSON writes v on one line if indent is nil.
func asJSON(v any, indent *int) string {
	text, err := value.JSON(v, value.JSONOptions{SortKeys: true, Unicode: true, Indent: indent})
	if err != nil {
		return err.Error()
	}
	return Printable(text)
}

// asYAML starts on a new line, and indents the whole of v.
func asYAML(v any, indent int) string {
	var text strings.Builder
	encoder := yamlv3.NewEncoder(&text)
	encoder.SetIndent(indent)
	if err := cmp.Or(encoder.Encode(yamlNode(v)), encoder.Close()); err != nil {
		return err.Error()
	}
	return strings.ReplaceAll("\n"+Printable(strings.TrimSuffix(text.String(), "\n")), "\n", "\n"+strings.Repeat(" ", max(indent, 1)))
}

// yamlNode describes a value from JSON to yaml.v3, which unlike to_yaml writes
// text of several lines as a block.
func yamlNode(v any) *yamlv3.Node {
	node := &yamlv3.Node{Kind: yamlv3.ScalarNode}
	switch v := v.(type) {
	case *value.Map:
		node.Kind = yamlv3.MappingNode
		keys, _ := value.SortedKeys(v)
		for _, key := range keys {
			node.Content = append(node.Content, yamlNode(key), yamlNode(v.Field(value.Str(key))))
		}
	case *value.List:
		node.Kind = yamlv3.SequenceNode
		items, _ := value.AsSlice(v)
		for _, item := range items {
			node.Content = append(node.Content, yamlNode(item))
		}
	case string:
		node.SetString(v)
		// Readers follow YAML 1.1, in which "yes" is no text.
		if _, staysText := yaml.ResolveScalar(v).(string); !staysText {
			node.Style = yamlv3.SingleQuotedStyle
		}
	default:
		node.Value = asJSON(v, nil)
	}
	return node
}

// render writes details in the format that the settings ask for.
func (t *Text) render(details *value.Map, indented bool) string {
	if pretty := t.Settings.Pretty; pretty != nil && *pretty {
		indented = true
	}
	switch {
	case t.Settings.YAML:
		return asYAML(details, t.Settings.Indent)
	case indented:
		return asJSON(details, &t.Settings.Indent)
	}
	return asJSON(details, nil)
}
