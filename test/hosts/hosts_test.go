//go:build lab && linux

// Package hosts_test runs gplay against lab hosts, a script at a time.
package hosts_test

import (
	"os"
	"path/filepath"
	"testing"

	"gplay/test/lab/labtest"
)

func TestHosts(t *testing.T) {
	families, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	program := labtest.Program(t)
	for _, family := range families {
		t.Run(family.Name(), func(t *testing.T) {
			t.Parallel()
			labtest.Run(t, filepath.Join("testdata", family.Name()), program)
		})
	}
}
