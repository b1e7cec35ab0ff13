package yaml

import (
	"bytes"
	"fmt"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"gplay/internal/value"
)

var (
	errorLine     = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	bareTemplate  = regexp.MustCompile(`(:|^\s*-)\s+\{\{`)
)

const quoteHint = `a value that starts with "{{" must be quoted`

func syntaxError(source *value.Source, data []byte, err error) error {
	pos, cause := value.Pos{Source: source, Line: 1}, err.Error()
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
	// This is the only message of the parser that quotes its input.
	if match := unknownAnchor.FindStringSubmatch(cause); match != nil {
		cause = "there is no anchor " + pos.Quote("'"+match[1]+"'") + `; a value that starts with "*" must be quoted`
	}
	return value.Errorf(pos, "not valid YAML: %s%s", cause, likelyCause(value.Pos{Source: &value.Source{Text: string(data)}, Line: pos.Line}))
}

const noBreakSpace = "\u00a0"

// likelyCause explains the commonest slips, which the parser words obscurely.
// It notices some of them a line late or early.
func likelyCause(pos value.Pos) string {
	if bareTemplate.MatchString(pos.SourceLine()) {
		return "; " + quoteHint
	}
	for _, offset := range []int32{0, -1, 1} {
		near := value.Pos{Source: pos.Source, Line: pos.Line + offset}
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
	first := min(int(from), len(lines))
	return int32(first + sort.Search(len(lines)-first, func(more int) bool {
		var node yaml.Node
		err := yaml.Unmarshal(bytes.Join(lines[:first+more], nil), &node)
		return err != nil && strings.HasSuffix(err.Error(), cause)
	}))
}
