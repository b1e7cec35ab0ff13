package secret

import (
	"crypto/sha256"
	"regexp"
	"strings"

	"gplay/internal/value"
	"gplay/internal/xslices"
	"gplay/internal/yaml"
)

// AddVault makes secrets of what a vault held: one value, a file of variables,
// or any other file. Of variables only the values count, and not those that
// are everywhere by chance, such as a port or true.
func (m *Masker) AddVault(plain []byte) {
	text := strings.TrimSpace(string(plain))
	if m == nil || m.opened(text) {
		return
	}
	if _, isBool := value.ParseBool(text); !isBool && !strings.Contains(text, "\n") {
		m.Add(text)
	}
	loaded, _ := yaml.Load("", plain, yaml.LoadOptions{})
	switch loaded.(type) {
	case *value.Map, *value.List:
		m.addLeaves("", loaded)
	default:
		m.addLines(text)
	}
}

// AddStored makes secrets of what a store of secrets gave: a text as AddVault
// does, the values of a map, or each item of a list.
func (m *Masker) AddStored(v any) {
	switch v := v.(type) {
	case string:
		m.AddVault([]byte(v))
	case value.Bytes:
		m.AddVault([]byte(v))
	case *value.List:
		for _, item := range v.Items() {
			m.AddStored(item)
		}
	default:
		m.addLeaves("", v)
	}
}

// AddSealed notes a !vault value that the run may not have read when a host
// shows it, as in the lines around a change. Opening it must call AddVault.
func (m *Masker) AddSealed(v *value.Vaulted) {
	if m == nil {
		return
	}
	m.opening.Lock()
	defer m.opening.Unlock()
	m.sealed = append(m.sealed, v)
}

// OpenSealed makes secrets of those values. Each takes milliseconds, so it is
// put off until a host's text is to be shown.
func (m *Masker) OpenSealed() {
	if m == nil {
		return
	}
	m.opening.Lock()
	defer m.opening.Unlock()
	for _, v := range m.sealed {
		_, _ = v.Open() // one that does not open fails only the task that reads it
	}
	m.sealed = nil
}

// opened reports whether the vault was added before, as a file that is copied
// to each host is.
func (m *Masker) opened(text string) bool {
	_, seen := m.vaults.LoadOrStore(sha256.Sum256([]byte(text)), true)
	return seen
}

var (
	secretName = regexp.MustCompile(`(?i)(pass(word|wd|phrase|code)?|pwd?|pin|secret|token|key)$`)
	// assignment matches a line of an INI, env or similar file.
	assignment = regexp.MustCompile(`^(?:export\s+)?([\w.-]+)\s*[=:]\s*["']?(.*?)["']?[;,]?$`)
	template   = regexp.MustCompile(`(?s)\{\{.*?\}\}|\{%.*?%\}`)
	number     = regexp.MustCompile(`^[-+]?[\d.]{1,5}$`)
)

func (m *Masker) addLeaves(name string, v any) {
	switch v := v.(type) {
	case *value.Map:
		for key, item := range v.All() {
			m.addLeaves(value.Str(key), item)
		}
	case *value.List:
		for _, item := range v.Items() {
			m.addLeaves(name, item)
		}
	case nil, bool, *value.Vaulted:
	default:
		m.addValue(name, value.Str(v))
	}
}

func (m *Masker) addValue(name, text string) {
	_, isBool := value.ParseBool(text)
	switch {
	case value.HasDelimiters(text):
		for _, literal := range template.Split(text, -1) {
			if len(literal) >= distinctLength {
				m.addLines(literal)
			}
		}
	case strings.Contains(text, "\n"):
		m.addLines(text)
	case isBool:
	case secretName.MatchString(name), len(text) > minLength && !number.MatchString(text):
		m.Add(text)
	}
}

// addLines adds each line too, since a diff or an indentation takes them apart.
func (m *Masker) addLines(text string) {
	if len(text) >= distinctLength {
		m.Add(text)
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if parts := assignment.FindStringSubmatch(line); parts != nil && len(parts[2]) >= minLength {
			m.addValue(parts[1], parts[2])
		} else if len(line) >= distinctLength {
			m.Add(line)
		}
	}
}

// MaskValue returns a copy of a template value with its secrets masked. A short
// secret leaves keys alone, which programs that read results rely on.
func (m *Masker) MaskValue(v any) any {
	if m == nil {
		return v
	}
	switch v := v.(type) {
	case nil, bool, *value.Vaulted:
		return v
	case *value.Map:
		masked := value.NewMap(v.Len())
		for key, item := range v.All() {
			if name, isText := key.(string); isText {
				key = m.mask(name, distinctLength)
			}
			masked.Set(key, m.MaskValue(item))
		}
		if words, isList := value.AsSlice(v.Field("cmd")); isList {
			m.maskCommand(masked, words)
		}
		before, _ := v.Field("before").(string)
		if after, isDiff := v.Field("after").(string); isDiff && before != "" {
			before, _ = m.MaskChange(before, after)
			masked.Set("before", before)
		}
		return masked
	}
	if items, isList := value.AsSlice(v); isList {
		return value.NewList(xslices.Map(items, m.MaskValue)...)
	}
	text := value.Str(v)
	if masked := m.Mask(text); masked != text {
		return masked
	}
	return v
}

// maskCommand masks a secret that the splitting of a command line has spread
// over several words.
func (m *Masker) maskCommand(result *value.Map, words []any) {
	var line strings.Builder
	for _, word := range words {
		line.WriteString(m.Mask(value.Str(word)) + " ")
	}
	if masked := m.Mask(line.String()); masked != line.String() {
		result.Set("cmd", value.ListOf(strings.Fields(masked)))
	}
}
