package value

import (
	"strings"
	"testing"
)

func TestSlipsInYAMLAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"a:\n\tb: 1\n":           "line 2 is indented with a tab",
		"a:\n  b: 1\n\tc: 2\n":   "line 3 is indented with a tab",
		"```yaml\na: 1\n```\n":   "line 1 is a Markdown fence",
		"a:\u00a01\nb: 2\n":      "line 1 has a no-break space",
		"a:\n\u00a0\u00a0b: 1\n": "starts with a no-break space",
	} {
		var said error
		if _, err := Load("f", []byte(text), LoadOptions{Warn: func(err error) { said = err }}); err != nil {
			said = err
		}
		if said == nil || !strings.Contains(said.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, said, want)
		}
	}
}
