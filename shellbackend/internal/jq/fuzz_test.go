package jq_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func FuzzFilters(f *testing.F) {
	shelltest.Fuzz(f, `jq -c "$text" <<< '{"a": [1, 2.5, "é"], "b": {"c": null}}'`, []string{
		`.a[1:] | map(tostring) | join(",")`, `reduce paths as $p ({}; setpath($p; 1)) | to_entries`,
		`.a[2] | sub("(?<x>.)"; "\(.x)") | @base64, ltrimstr("a"), implode?`, `del(..|nulls) | .a |= sort_by(.) | tojson`,
		`label $out | foreach .a[] as [$x] ?// $x (0; . + 1; try error catch break $out)`, `0 | strftime("%j") | splits("0")`,
	})
}
