package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// meddlings are what people do to a workspace's file. Each leaves the workspace at $new.
var meddlings = []string{
	`mv "$old" "$new"`,
	`mv "$old" "$new"; computerfs -w "$old" exec 'touch other' || true`,
	`ln "$old" "$new"; rm "$old"`,
	`mv "$old" "$new"; cp "$new" copy.db`,
	`computerfs -w "$old" backup copy.db; mv "$old" "$new"; cp copy.db "$old"; computerfs -w "$old" check || true`,
	`rm -f "$old"-shm "$old"-lock; mv "$old" "$new"`,
}

// meddlingsAtRest need the writer to be dead: a plain copy of a file that is being written is not whole.
var meddlingsAtRest = []string{
	`cp -p "$old" "$new"; rm "$old"`,
	`cp "$old" "$new"; cp "$old"-wal "$new"-wal; rm "$old"`,
	// If the kill cut a checkpoint short, this copy is damaged, as it has no WAL. The original must be whole.
	`cp "$old" copy.db; computerfs -w copy.db exec 'rm -f ./*' || true; mv "$old" "$new"; computerfs -w "$old" init`,
}

// TestKillAndMeddlingWithTheFileLoseNothing moves, links, deletes and copies a workspace's file,
// before or after its writer is killed, and again after its recovery is killed.
func TestKillAndMeddlingWithTheFileLoseNothing(t *testing.T) {
	t.Parallel()
	k := newKiller(unchecked(t), 100)
	k.exec("true")
	moves := 0
	meddle := func(scripts []string) {
		moves++
		name := fmt.Sprint(moves, ".db")
		script := scripts[k.random.IntN(len(scripts))]
		t.Log(script)
		k.host(fmt.Sprintf("rm -f copy.db*; old=%s new=%s; %s", filepath.Base(k.file), name, script))
		k.workspace = k.named(name)
	}
	for range *kills {
		k.exec("rm -f ./*")
		cmd := k.command("exec", `set -e; for ((n = 0; ; n++)); do
			seq $n $((n + n * 7919 % 15000)) > $n; echo $n >> list; echo $n; done`)
		stdout := startAndAwaitOutput(t, cmd)
		k.sleepUpTo(150 * time.Millisecond)
		whileRunning := k.random.IntN(2) == 0
		if whileRunning {
			meddle(meddlings)
			k.sleepUpTo(10 * time.Millisecond)
		}
		_ = cmd.Process.Kill() // it ends by itself at its first write to a file that has moved
		printed, err := io.ReadAll(stdout)
		must(t, err)
		kill(cmd)
		if !whileRunning {
			meddle(append(meddlings, meddlingsAtRest...))
		}
		k.killWithin(30*time.Millisecond, "exec", "touch recovered")
		meddle(meddlings[:3])
		acknowledged := len(strings.Fields(string(printed)))
		k.wantNumberedFiles(acknowledged, func(n int) string { return sequence(n, n+n*7919%15000) })
		k.run("check")
		k.run("gc", "--history")
		k.host("find . -type f ! -name " + filepath.Base(k.file) + " -delete")
	}
}

func TestKillDuringAnUpgradeLosesNothing(t *testing.T) {
	t.Parallel()
	k := newKiller(unchecked(t), 101)
	fixture := storetest.Fixture(t, 1)
	must(t, os.WriteFile(k.file, fixture, 0o600))
	limit := k.duration("info")
	const describe = "cat dir/small log large sparse | cksum; echo *"
	want := k.exec(describe)
	for range *kills {
		must(t, os.WriteFile(k.file, fixture, 0o600))
		k.killWithin(limit, "info")
		if got := k.exec(describe); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		k.run("check")
	}
	t.Logf("%d kills, %d in mid-work", *kills, k.cutShort)
}
