package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/programtest"
)

var (
	kills = flag.Int("kills", 12, "how many processes to kill at random moments")
	long  = flag.Bool("long", false, "also run the tests that take minutes")
	given = flag.String("binary", "", "test this computerfs instead of building one")
	seed  = flag.Uint64("seed", 1, "the seed of the random tests")
)

// binary is the built computerfs. Any user may run it.
var binary string

func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		fmt.Println("-short skips the tests of the built program")
		return
	}
	syscall.Umask(0o022)
	// Under nohup, or in the background, these are ignored, and would be by each program under test.
	// One that is caught here has its default there.
	for _, inherited := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(inherited) {
			signal.Notify(make(chan os.Signal, 1), inherited)
		}
	}
	dir, err := os.MkdirTemp("", "computerfs-e2e-")
	if err == nil {
		err = build(dir)
	}
	status := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

func build(dir string) (err error) {
	if *given == "" {
		binary, err = programtest.Build(dir, "computerfs")
	} else {
		binary = filepath.Join(dir, "computerfs")
		_, err = try(exec.Command("cp", *given, binary))
	}
	if err != nil {
		return err
	}
	return os.Chmod(dir, 0o755)
}
