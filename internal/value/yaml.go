package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// MaxFileSize is the largest playbook, inventory or variables file, in bytes.
const MaxFileSize = 64 << 20

// LoadOptions says how to read YAML.
type LoadOptions struct {
	// Authored makes strings with template syntax into *Template. It is for
	// the user's own files, never for text from a host.
	Authored bool
	// Decrypt opens vaulted files and "!vault" values. It may be nil.
	Decrypt Decrypter
	// Warn hears of duplicate keys. It may be nil.
	Warn func(error)
}

// IsVault reports whether data is a vaulted file.
func IsVault(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(data, byteOrderMark), []byte("$ANSIBLE_VAULT;"))
}

var byteOrderMark = []byte("\ufeff")

// Load reads one YAML or JSON document, which may be vaulted as a whole. Lists
// and maps remember where their entries stand. Errors are of type *Error.
func Load(name string, data []byte, options LoadOptions) (any, error) {
	documents, positions, err := load(name, data, options)
	switch {
	case err != nil || len(documents) == 0:
		return nil, err
	case len(documents) > 1:
		return nil, Errorf(positions[1], "a second YAML document starts here; the file must hold one")
	}
	return documents[0], nil
}

// LoadAll is Load for a stream of any number of documents.
func LoadAll(name string, data []byte, options LoadOptions) ([]any, error) {
	documents, _, err := load(name, data, options)
	return documents, err
}

func load(name string, data []byte, options LoadOptions) (documents []any, positions []Pos, err error) {
	source, data, err := open(name, data, options)
	if err != nil {
		return nil, nil, err
	}
	builder := builder{source: source, options: options, json: looksLikeJSON(data)}
	if builder.json {
		data = jsonAsYAML(data)
	}
	nodes, err := parse(data)
	if err != nil {
		if hidden, ok := hideQuestions(data); ok {
			data = hidden
			nodes, err = parse(data)
			restoreQuestions(&yaml.Node{Content: nodes})
		}
	}
	if err != nil {
		return nil, nil, syntaxError(source, data, err)
	}
	for _, document := range nodes {
		v, err := builder.build(document.Content[0], options.Authored, 0)
		if err != nil {
			return nil, nil, err
		}
		documents, positions = append(documents, v), append(positions, builder.pos(document))
	}
	return documents, positions, nil
}

func parse(data []byte) (documents []*yaml.Node, err error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, &document)
	}
}

func open(name string, data []byte, options LoadOptions) (*Source, []byte, error) {
	source := &Source{Name: name}
	if len(data) > MaxFileSize {
		return nil, nil, Errorf(Pos{Source: source}, "the file is larger than the limit of %d MiB", MaxFileSize>>20)
	}
	data = bytes.TrimPrefix(data, byteOrderMark)
	if !options.Authored || !IsVault(data) {
		source.Text = string(data)
		return source, data, nil
	}
	if options.Decrypt == nil {
		return nil, nil, Errorf(Pos{Source: source}, "the file is vaulted, and no vault password was given")
	}
	plain, err := options.Decrypt(data)
	if err != nil {
		return nil, nil, &Error{Pos: Pos{Source: source}, Err: err}
	}
	return source, bytes.TrimPrefix(plain, byteOrderMark), nil
}

func looksLikeJSON(data []byte) bool {
	start := bytes.TrimLeft(data, " \t\r\n")
	return len(start) > 0 && (start[0] == '{' || start[0] == '[') && json.Valid(data)
}

var jsonEscape = regexp.MustCompile(`\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|\\.`)

// jsonAsYAML rewrites what JSON allows and YAML does not, keeping the lines.
func jsonAsYAML(data []byte) []byte {
	data = bytes.ReplaceAll(data, []byte("\t"), []byte(" "))
	return jsonEscape.ReplaceAllFunc(data, func(escape []byte) []byte {
		var text string
		if (len(escape) > 2 || escape[1] == '/') && json.Unmarshal([]byte(`"`+string(escape)+`"`), &text) == nil {
			return []byte(text)
		}
		return escape
	})
}

var (
	errorLine     = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	bareTemplate  = regexp.MustCompile(`(:|^\s*-)\s+\{\{`)
)

const quoteHint = `a value that starts with "{{" must be quoted`

func syntaxError(source *Source, data []byte, err error) error {
	pos, cause := Pos{Source: source, Line: 1}, err.Error()
	if match := errorLine.FindStringSubmatch(cause); match != nil {
		cause = cause[len(match[0]):]
		if line, err := strconv.ParseInt(match[1], 10, 32); err == nil {
			pos.Line = int32(line)
		} else if at := unplacedFault(data, cause); at >= 0 {
			pos.Line += int32(bytes.Count(data[:at], []byte("\n")))
		}
	}
	if strings.HasPrefix(cause, "did not find expected") {
		pos.Line = firstBadLine(data, pos.Line, cause)
	}
	return &Error{Pos: pos, Err: fmt.Errorf("not valid YAML: %s%s", cause, likelyCause(pos))}
}

const noBreakSpace = "\u00a0"

// likelyCause explains the commonest slips, which the parser words obscurely.
// It notices some of them a line late or early.
func likelyCause(pos Pos) string {
	if bareTemplate.MatchString(pos.SourceLine()) {
		return "; " + quoteHint
	}
	for _, offset := range []int32{0, -1, 1} {
		near := Pos{Source: pos.Source, Line: pos.Line + offset}
		switch line := strings.TrimLeft(near.SourceLine(), " "); {
		case strings.HasPrefix(line, "\t"):
			return fmt.Sprintf("; line %d is indented with a tab, and YAML needs spaces", near.Line)
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("; line %d is a Markdown fence", near.Line)
		case strings.HasPrefix(line, noBreakSpace) || strings.Contains(line, ":"+noBreakSpace):
			return fmt.Sprintf("; line %d has a no-break space where YAML needs a plain one", near.Line)
		}
	}
	return ""
}

// unplacedFault finds the offset of a fault that the parser gives no line for.
func unplacedFault(data []byte, cause string) int {
	if match := unknownAnchor.FindStringSubmatch(cause); match != nil {
		return bytes.Index(data, []byte("*"+match[1]))
	}
	return bytes.IndexFunc(data, func(char rune) bool {
		return char == utf8.RuneError || (char < ' ' && char != '\n' && char != '\r' && char != '\t')
	})
}

// firstBadLine finds where a block goes wrong, since the parser names the line
// where the block starts: it is the shortest head of the file with that fault.
func firstBadLine(data []byte, from int32, cause string) int32 {
	lines := bytes.SplitAfter(data, []byte("\n"))
	low, high := min(int(from), len(lines)), len(lines)
	for low < high {
		middle := (low + high) / 2
		var node yaml.Node
		if err := yaml.Unmarshal(bytes.Join(lines[:middle], nil), &node); err != nil && strings.HasSuffix(err.Error(), cause) {
			high = middle
		} else {
			low = middle + 1
		}
	}
	return int32(low)
}
