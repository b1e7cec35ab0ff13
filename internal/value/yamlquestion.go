package value

import (
	"bytes"
	"regexp"
	"strings"

	"gopkg.in/yaml.v3"
)

// yaml.v3 ends a plain scalar in a flow collection at a question mark, as in
// {url: http://host/?a}, where Ansible's parser reads on. Such marks are hidden
// from it behind a character for private use.
const hiddenQuestion = "\U0010fffd"

var questionMark = regexp.MustCompile(`\n[ -]*\?|[\[{,]\s*\?|\?`)

// hideQuestions hides each question mark that cannot start a key.
func hideQuestions(data []byte) (hidden []byte, ok bool) {
	if bytes.IndexByte(data, '?') <= 0 || bytes.Contains(data, []byte(hiddenQuestion)) {
		return nil, false
	}
	return questionMark.ReplaceAllFunc(data, func(match []byte) []byte {
		if len(match) > 1 {
			return match
		}
		return []byte(hiddenQuestion)
	}), true
}

func restoreQuestions(node *yaml.Node) {
	node.Value = strings.ReplaceAll(node.Value, hiddenQuestion, "?")
	for _, child := range node.Content {
		restoreQuestions(child)
	}
}
