package shelltest

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/capture"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/shellbackend"
)

// Fuzz runs a script on each input, which it finds in the variable "text" and in the file "f", in a
// directory of its own. No input may make a command panic, or keep the script from being stopped.
func Fuzz(f *testing.F, script string, seeds []string, commands ...command.Command) {
	const dir, runTime, memory = "/workspace/fuzz", 200 * time.Millisecond, 256 << 20
	for _, seed := range seeds {
		f.Add(seed)
	}
	files := storetest.New(f).FS().Batched()
	f.Fuzz(func(t *testing.T, text string) {
		err := errors.Join(files.RemoveAll(dir), files.Mkdir(dir, 0o755), files.WriteFile(dir+"/f", []byte(text), 0o644))
		if err != nil {
			t.Fatal(err)
		}
		view, err := files.Chdir(dir)
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), runTime)
		defer cancel()
		stderr := capture.New(64 << 10)
		_, err = shellbackend.Run(ctx, script, shellbackend.Config{
			FS: view, Environ: append(Environ(), "text="+strings.ReplaceAll(text, "\x00", "")), Commands: commands,
			Stdout: io.Discard, Stderr: stderr, Limits: shellbackend.Limits{MemoryBytes: memory}, WatchHeap: true,
		})
		if err != nil && ctx.Err() == nil || strings.Contains(stderr.String(), "internal error") {
			t.Errorf("%v\n%s", err, stderr)
		}
	})
}
