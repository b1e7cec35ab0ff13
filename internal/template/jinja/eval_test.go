package jinja_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gplay/internal/fault"
	"gplay/internal/template/jinja"
	"gplay/internal/template/jinja/syntax"
	"gplay/internal/value"
)

// The language itself is tested by the recorded cases in test/conformance.

func TestOnlyWhatIsReadIsEvaluated(t *testing.T) {
	for source, want := range map[string]int{
		"{{ items | first }}":                                      1,
		"{{ items | last }}":                                       1,
		"{{ items | length }}":                                     0,
		"{{ (items | default([]))[1] }}":                           1,
		"{{ items is sequence }}":                                  0,
		"{{ hosts | map('extract', hosts, 'ip') | join }}":         2,
		"{{ hosts.values() | selectattr('ip') | list | length }}":  2,
		"{{ hosts | dict2items | map(attribute='key') | unique }}": 0,
		"{{ hosts.a.get('ip') }}":                                  1,
	} {
		host := value.MapOf("ip", "{{ 1 }}", "other", "{{ 2 }}")
		s := newScope("items", value.NewList("{{ 1 }}", "{{ 2 }}", "{{ 3 }}"), "hosts", value.MapOf("a", host, "b", host))
		if _, err := s.eval(source); err != nil || s.resolved != want {
			t.Errorf("%s evaluated %d templates, want %d; error: %v", source, s.resolved, want, err)
		}
	}
}

func TestLimitsEndTheEvaluation(t *testing.T) {
	for _, expression := range []string{
		"'a' | center(2 ** 40)", "'a'.zfill(2 ** 40)", "'a' | indent(2 ** 40)", "'%*s' | format(2 ** 40, 1)",
		"'{:.999999999f}'.format(1)", "'\t'.expandtabs(2 ** 40)", "(1).to_bytes(2 ** 40)", "'a' | comment(prefix_count=2 ** 40)",
		"long | replace('a', long)", "long | join(long)", "long.join(long)", "long.translate({97: long})",
		"range(99) | permutations", "range(99) | combinations(50)", "[1, 2] | product(repeat=99)",
		"[1] | batch(2 ** 40, 0)", "[1] | slice(2 ** 40)", "range(2 ** 40)", "['a'] | map('center', 2 ** 40)", "endless()",
	} {
		source := "{% macro endless() %}{{ endless() }}{% endmacro %}{% set unused = " + expression + " %}"
		_, err := newScope("long", strings.Repeat("a", 20_000)).eval(source)
		if _, ok := errors.AsType[value.LimitError](err); !ok {
			t.Errorf("%s gave %v, want an error that names a limit", expression, err)
		}
	}
}

func TestExtensions(t *testing.T) {
	for source, want := range map[string]string{
		"{% set l = [] %}{% do l.append(1) %}{{ l }}":                                    "[1]",
		"{% do missing.append(1) %}ok":                                                   "ok",
		"{% for n in 'abc' %}{% if n == 'b' %}{% break %}{% endif %}{{ n }}{% endfor %}": "a",
		"{% for n in 'ab' %}{% continue %}{% else %}none finished{% endfor %}":           "none finished",
	} {
		if got, err := newScope().eval(source); err != nil || value.Str(got) != want {
			t.Errorf("%s = %v, %v; want %s", source, got, err, want)
		}
	}
}

func TestErrorsNameLineAndCause(t *testing.T) {
	for source, want := range map[string]string{
		"a\n{{ 1 +  }}":                  "test.j2:2: syntax error in template: expected an expression",
		"\n\n{{ 5 | basename }}":         "test.j2:3: the filter 'basename' failed: needs a string",
		"{% if 1 %}\n{{ x }}{% endif %}": "test.j2:2: 'x' is undefined",
		"{{ 'a' | uper }}":               "test.j2:1: no filter named 'uper'",
	} {
		template, err := syntax.Parse(source, value.Pos{Source: &value.Source{Name: "test.j2"}, Line: 1}, jinja.Options{})
		if s := newScope(); err == nil {
			_, err = s.session.Text(template, s)
		}
		if !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v, want %s", source, err, want)
		}
	}
}

func TestPathsFollowLinks(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	err = fault.Join(err, os.MkdirAll(dir+"/a/b", 0o755), os.WriteFile(dir+"/a/b/f", nil, 0o644),
		os.WriteFile(dir+"/a/b/.hidden", nil, 0o644), os.Symlink("a/b", dir+"/link"), os.Symlink("loop", dir+"/loop"))
	if err != nil {
		t.Fatal(err)
	}
	got, err := newScope("d", dir).eval(`{{ [(d ~ '/link/../new') | realpath, (d ~ '/loop') | realpath, (d ~ '/l*/*') | fileglob,
		(d ~ '/link') is link, (d ~ '/loop') is exists, (d ~ '/loop') is link_exists] }}`)
	want := value.NewList(dir+"/a/new", dir+"/loop", value.NewList(dir+"/link/f"), true, false, true)
	if err != nil || !value.Equal(got, want) {
		t.Errorf("got %s, %v; want %s", value.Repr(got), err, value.Repr(want))
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"{{ a.b[1:2] | f(1, k=2.5e3, *c) is not t 'x' if -1 ** 2 else {'a': (1,)} }}",
		"{%- for a, (b, c) in d if a recursive -%}{{ loop(b) }}{% else %}{# c #}{% endfor +%}",
		"{% macro m(a=1) %}{{ caller() }}{% endmacro %}{% call(v) m() %}{% set ns.a, b = '\\u00e9', 0x_f %}{% endcall %}",
		"{% raw %}{{{% endraw %}{% from 'a' import b as c with context %}{% block b scoped %}{% endblock b %}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		pos := value.Pos{Source: &value.Source{Name: "fuzz"}, Line: 1}
		_, templateErr := syntax.Parse(source, pos, jinja.Options{TrimBlocks: true, LstripBlocks: true, Do: true, LoopControls: true})
		_, expressionErr := syntax.ParseExpression(source, pos)
		for _, err := range []error{templateErr, expressionErr} {
			if placed, ok := errors.AsType[*value.Error](err); err != nil && (!ok || placed.Pos.Line < 1) {
				t.Errorf("the error for %q has no line: %v", source, err)
			}
		}
	})
}

func BenchmarkFirstOfLongList(b *testing.B) {
	s := newScope("hosts", value.ListOf(make([]string, 100_000)))
	template, err := syntax.Parse("{{ hosts | first }}", value.Pos{}, jinja.Options{})
	for err == nil && b.Loop() {
		s.session.Reset()
		_, err = s.session.Eval(template, s)
	}
	if err != nil {
		b.Fatal(err)
	}
}

func TestSyntaxErrorsDoNotQuoteASecretFile(t *testing.T) {
	pos := value.Pos{Source: &value.Source{Name: "f", Secret: true}, Line: 1}
	for _, source := range []string{"{{ a tiger }}", "{% tiger %}", "{% if a %}{% tiger %}", "{{ '\\xger' }}", "{{ lookup('a', '{{tiger') }}", "{{ # }}"} {
		_, err := syntax.Parse(source, pos, jinja.Options{})
		if said := fmt.Sprint(err); !strings.HasPrefix(said, "f:1: syntax error") || strings.Contains(said, "ge") || strings.Contains(said, "#") {
			t.Errorf("%s gave %v", source, err)
		}
	}
}

const page = `{% set seen = [] %}{% for host in hosts if host.port > 0 %}
server {{ host.name | upper }} {{ host.ip ~ ':' ~ (host.port + 1) }}{{ ' backup' if loop.last else '' }} {# a note #}
{% if host.name is match('w') and host.port in [1, 2] %}check{% endif %}
{% endfor %}`

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		if _, err := syntax.Parse(page, value.Pos{}, jinja.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkRender(b *testing.B) {
	hosts := slices.Repeat([]any{value.MapOf("name", "web", "ip", "10.0.0.1", "port", 2)}, 100)
	s := newScope("hosts", value.NewList(hosts...))
	template, err := syntax.Parse(page, value.Pos{}, jinja.Options{})
	for err == nil && b.Loop() {
		s.session.Reset()
		_, err = s.session.Text(template, s)
	}
	if err != nil {
		b.Fatal(err)
	}
}

// oneFile is a scope in which every import finds the same text.
type oneFile struct {
	*scope
	text string
}

func (f oneFile) Load(_ string, options jinja.Options) (*jinja.Template, error) {
	return syntax.Parse(f.text, value.Pos{}, options)
}

func TestAnImportedTemplateEqualsOnlyItself(t *testing.T) {
	const source = "{% import 'a' as a %}{% import 'a' as b %}{{ a == a }} {{ a == b }}"
	template, err := syntax.Parse(source, value.Pos{}, jinja.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The output is a tuple, which Go cannot compare.
	ctx := oneFile{newScope(), "{{ (1, 2) }}"}
	if got, err := ctx.session.Eval(template, ctx); err != nil || got != "True False" {
		t.Errorf("got %v, %v; want True False", got, err)
	}
}

func TestZeroDividedKeepsTheSign(t *testing.T) {
	const want = "[-0.0, 0.0, 0]"
	if got, err := newScope().eval("{{ [0 / -5, 0 / 5, 0 // -5] }}"); err != nil || value.Str(got) != want {
		t.Errorf("got %v, %v; want %s", got, err, want)
	}
}
