package computerfs_test

import (
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/shellbackend"
)

// BenchmarkRecording times scripts with the log and history, against the bare shell and a sync.
func BenchmarkRecording(b *testing.B) {
	const setup = `mkdir t; for d in {1..25}; do mkdir t/$d; for f in {1..100}; do seq $f$d 3$f$d | head -1500 > t/$d/$f; done; done`
	for _, step := range []struct{ name, script string }{
		{"loop", `for ((i = 0; i < 100000; i++)); do ((s += i)); done`},
		{"grep", `grep -rc 777 t`},
		{"sed-i", `sed -i y/12/21/ t/[12]/*`},
		{"cp-rm", `cp -r t u; rm -r u`},
		{"create", `mkdir s; for i in {1..2000}; do echo $i > s/$i; done; rm -r s`},
		{"overwrite", `for f in t/3/* t/4/*; do echo $RANDOM > $f; done`},
	} {
		b.Run(step.name, func(b *testing.B) {
			recorded, bare := open(b, computerfs.Options{}), open(b, computerfs.Options{})
			exec(b, recorded, setup)
			exec(b, bare, setup)
			reportRatio(b, "x-bare", func() { exec(b, recorded, step.script) }, func() {
				files := bare.FS().Batched()
				_, err := shellbackend.Run(b.Context(), step.script, shellbackend.Config{FS: files})
				ok(b, err)
				ok(b, files.Sync())
			})
		})
	}
}
