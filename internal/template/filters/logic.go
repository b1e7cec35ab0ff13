package filters

import (
	"errors"
	"fmt"
	"strings"

	"gplay/internal/python/methods"
	"gplay/internal/template/jinja"
	"gplay/internal/value"
)

func logicFilters() table {
	fallback := define(jinja.Any, withDefault, opt("default_value", ""), opt("boolean", false))
	return table{
		"default":    fallback,
		"d":          fallback,
		"mandatory":  define(jinja.Any, mandatory, opt("msg", nil)),
		"ternary":    define(jinja.Any, ternary, need("true_val"), need("false_val"), opt("none_val", nil)),
		"type_debug": define(jinja.Any, func(_ *call, in any) (any, error) { return value.TypeName(in), nil }),
		"bool":       plain(toBool),
		"attr":       lazy(attribute, need("name")),
	}
}

func withDefault(c *call, in any) (any, error) {
	if undefined, ok := c.arg[1].(*value.Undefined); ok {
		return nil, errors.New(undefined.Error())
	}
	if _, missing := in.(*value.Undefined); missing || (value.Truth(c.arg[1]) && !value.Truth(in)) {
		return c.arg[0], nil
	}
	return in, nil
}

// mandatory's error is no Undefined, so that no "default" hides it.
func mandatory(c *call, in any) (any, error) {
	undefined, missing := in.(*value.Undefined)
	switch {
	case !missing:
		return in, nil
	case c.arg[0] != nil:
		return nil, errors.New(value.Str(c.arg[0]))
	}
	if name, ok := strings.CutSuffix(undefined.Reason, " is undefined"); ok {
		return nil, fmt.Errorf("Mandatory variable %s not defined.", name) //nolint:revive,staticcheck // Playbooks match Ansible's wording.
	}
	return nil, fmt.Errorf("a mandatory value is not defined: %s", undefined.Reason)
}

func ternary(c *call, in any) (any, error) {
	switch {
	case c.defined(in) == nil && c.arg[2] != nil:
		return c.arg[2], nil
	case value.Truth(in):
		return c.arg[0], nil
	}
	return c.arg[1], nil
}

func toBool(_ *call, in any) (any, error) {
	if text, ok := in.(string); ok {
		text = strings.ToLower(text)
		return text == "true" || text == "yes" || text == "on" || text == "1", nil
	}
	return value.Equal(in, 1), nil
}

func attribute(c *call, in any) (any, error) {
	name := c.text(c.arg[0])
	if v, ok := methods.Lookup(in, name); ok {
		return v, nil
	}
	return value.Undefinedf("object of type '%s' has no attribute %s", value.TypeName(in), value.Repr(name)), nil
}
