package awk_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func FuzzPrograms(f *testing.F) {
	shelltest.Fuzz(f, `awk "$text" <<< $'a b 1\né,2.5 c'`, []string{
		`{ n[$1]++; $5 = substr($2, 2, NF) } END { for (k in n) printf "%-5s %d\n", k, n[k] }`,
		`BEGIN { FS = ","; RS = "" } function f(a, b) { return split(a, b, /./) } { print f($0), gensub(/(.)/, "\\1", 2) > "g" }`,
		`match($0, /[0-9]+/, m) { while ((getline line < "f") > 0) sub(/a/, "&&", line); NF = asort(m); "echo" | getline }`,
	})
}
