package main

import (
	"encoding/xml"
	"fmt"

	"github.com/rogpeppe/go-internal/testscript"
)

func junit(ts *testscript.TestScript, _ bool, args []string) {
	var file struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Host    string `xml:"classname,attr"`
			Details []struct {
				XMLName xml.Name
				Text    string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	ts.Check(xml.Unmarshal([]byte(ts.ReadFile(args[0])), &file))
	fmt.Fprintf(ts.Stdout(), "tests=%d failures=%d errors=%d skipped=%d\n", file.Tests, file.Failures, file.Errors, file.Skipped)
	for _, c := range file.Cases {
		fmt.Fprintf(ts.Stdout(), "%s on %s", c.Name, c.Host)
		for _, detail := range c.Details {
			fmt.Fprintf(ts.Stdout(), " %s=%q", detail.XMLName.Local, detail.Text)
		}
		fmt.Fprintln(ts.Stdout())
	}
}
