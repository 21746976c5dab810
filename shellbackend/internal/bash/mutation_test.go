package bash_test

import (
	"context"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/shellbackend"
)

func TestNoDamagedScriptFaultsTheShell(t *testing.T) {
	var lines []string
	for _, table := range []string{"syntax", "expansion", "execution"} {
		text, err := os.ReadFile("testdata/" + table + ".cases")
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if strings.Contains(line, ";") && !strings.Contains(line, "sleep") && !strings.Contains(line, "mkfifo") {
				lines = append(lines, line)
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	files := storetest.New(t).FS().Batched()
	for range 1000 {
		script := lines[random.IntN(len(lines))]
		for range 1 + random.IntN(2) {
			other := lines[random.IntN(len(lines))]
			at, from := random.IntN(len(script)+1), random.IntN(len(other))
			script = script[:at] + other[from:min(len(other), from+random.IntN(6))] +
				script[min(len(script), at+random.IntN(4)):]
		}
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		var stderr strings.Builder
		_, _ = shellbackend.Run(ctx, script, shellbackend.Config{FS: files, Stderr: &stderr}) // it may time out
		cancel()
		if strings.Contains(stderr.String(), "internal error") {
			t.Errorf("%s%.300s", script, stderr.String())
		}
	}
}
