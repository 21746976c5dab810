package main

import (
	"go/parser"
	"go/token"
	"testing"
)

func TestPackedStatementsAreReportedAndPlainOnesPass(t *testing.T) {
	for body, want := range map[string]string{
		"if add(); done {}":                         untestedStatement,
		"if a = b; c {}":                            untestedStatement,
		"if a++; b {}":                              untestedStatement,
		"if a {} else if b := f(); c {}":            untestedStatement,
		"switch f(); {case a:}":                     untestedStatement,
		"if a { return } else if b {}":              needlessElse,
		"for { if a { continue } else {} }":         needlessElse,
		"if a { panic(a) } else {}":                 needlessElse,
		"if a, err := f(); err != nil {}":           "",
		"if s.n++; s.n > 1 {}":                      "",
		"switch a := f(); {case a > 0:}":            "",
		"if a { f() } else if b { return } else {}": "",
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func f() {"+body+"}", 0)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		inspect(file, func(_ token.Pos, problem string) { got += problem })
		if got != want {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}
