package shelltest

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// timeout ends a script that hangs. On a busy host, one that starts a thousand programs takes over a minute.
const timeout = 5 * time.Minute

// Environ returns the variables that every case runs with.
func Environ() []string {
	environ := []string{"LC_ALL=C.UTF-8", "TZ=UTC"}
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		environ = append(environ,
			role+"_NAME=Agent", role+"_EMAIL=agent@example.com", role+"_DATE=2024-01-02T03:04:05Z")
	}
	return environ
}

// Run runs a script in our shell, and returns its answer and its error stream.
func Run(t testing.TB, store *sqlfs.Store, script string, commands ...command.Command) (Answer, string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	var stdout, stderr strings.Builder
	status, err := shellbackend.Run(ctx, script, shellbackend.Config{
		FS: store.FS().Batched(), Environ: Environ(), Commands: commands,
		Stdout: &stdout, Stderr: &stderr,
	})
	if err != nil {
		t.Fatalf("%s\n%v", script, err)
	}
	return Answer{Stdout: stdout.String(), Status: status}, stderr.String()
}

// Bash runs a script in real bash, in dir, and returns its answer and its error stream.
func Bash(t testing.TB, dir, script string) (Answer, string) {
	t.Helper()
	storetest.NeedPrograms(t, "bash")
	ctx, cancel := context.WithTimeout(t.Context(), timeout)
	defer cancel()
	var stdout, stderr strings.Builder
	bash := exec.CommandContext(ctx, "bash", "-c", script)
	bash.Dir, bash.Stdout, bash.Stderr, bash.WaitDelay = dir, &stdout, &stderr, time.Second
	bash.Env = append(Environ(),
		"PATH=/usr/local/bin:/usr/bin:/bin:"+os.Getenv("PATH"), "HOME="+t.TempDir(), "GIT_CONFIG_NOSYSTEM=1")
	err := bash.Run()
	if bash.ProcessState == nil || ctx.Err() != nil {
		t.Fatalf("%s\nreal bash: %v", script, err)
	}
	return Answer{Stdout: stdout.String(), Status: bash.ProcessState.ExitCode()}, stderr.String()
}
