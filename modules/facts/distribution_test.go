package facts

import (
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gplay/internal/value"
)

func gather(h *report, parsers ...func(*report, *factSet)) *value.Map {
	facts := &factSet{all: value.NewMap(0)}
	for _, parse := range parsers {
		parse(h, facts)
	}
	return facts.all
}

func sortedJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := value.JSON(v, value.JSONOptions{SortKeys: true})
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestDistributions(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/distributions.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		host, name, _ := strings.Cut(file.Name, "/")
		if name != "want" {
			files["/"+name] = string(file.Data)
			continue
		}
		got := sortedJSON(t, gather(&report{files: files}, distributionFacts, lsbFacts))
		if want := strings.TrimSpace(string(file.Data)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", host, got, want)
		}
		files = map[string]string{}
	}
}
