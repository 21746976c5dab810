package bash_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func BenchmarkScripts(b *testing.B) {
	for name, script := range map[string]string{
		"start":         "echo hi",
		"arithmetic":    "for ((i = 0; i < 100000; i++)); do ((s += i % 7)); done",
		"functions":     `f() { local x=$1; r+=${x: -1}; }; for i in {1..20000}; do f "$i"; done`,
		"substitutions": "for i in {1..2000}; do x=$(echo $i); done",
		"lines":         "seq 50000 > n; while read -r line; do [[ $line == *5 ]]; done < n",
	} {
		b.Run(name, func(b *testing.B) {
			store := storetest.New(b)
			for b.Loop() {
				shelltest.Run(b, store, script)
			}
		})
	}
}
