package e2e

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/testing/programtest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// referencePages, in docs, have console blocks that are run too. Their other blocks need no mark.
var referencePages = []string{
	"bash.md", "command-line.md", "fleet.md", "git.md", "git-files.md", "history.md", "linux-backend.md",
	"server.md", "transfer.md", "workspace-file.md", "programs/archives.md", "programs/compare.md",
	"programs/data.md", "programs/files.md", "programs/search.md", "programs/sqlite3.md", "programs/text.md",
}

func TestTheManualsExamplesPrintWhatTheyShow(t *testing.T) {
	t.Parallel()
	guides, err := filepath.Glob("../docs/guides/*.md")
	must(t, err)
	for _, page := range append(guides, "../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) { follow(t, page, true) })
	}
	for _, page := range referencePages {
		t.Run(page, func(t *testing.T) { follow(t, "../docs/"+page, false) })
	}
}

// follow does what a page tells its reader to do.
func follow(t *testing.T, page string, isGuide bool) {
	t.Parallel()
	text, err := os.ReadFile(page)
	must(t, err)
	steps, err := stepsOf(string(text), isGuide)
	must(t, err)
	if len(steps) == 0 {
		t.Fatal("the page has no example")
	}
	if strings.Contains(string(text), "$ computerfsd ") {
		must(t, buildServer())
	}
	reader := newReader(t)
	for i, step := range steps {
		switch {
		case step.needs != nil:
			need(t, step.needs)
		case step.saveAs != "":
			must(t, os.WriteFile(strings.Replace(step.saveAs, "~", reader.home, 1), []byte(step.text), 0o644))
		default:
			printed, status := reader.enter(step)
			mayFail := i+1 < len(steps) && steps[i+1].typed == "echo $?"
			if !shows(step.text, printed) || status != 0 && !mayFail {
				t.Errorf("%s:%d: %s\nexited with %d, and printed:\n%s\nThe page shows:\n%s",
					page, step.line, step.typed, status, printed, step.text)
			}
		}
	}
}

// need goes on only with these programs, "fuse" or "namespaces".
func need(t *testing.T, names []string) {
	for _, name := range names {
		switch name {
		case "fuse":
			storetest.NeedFUSE(t)
		case "namespaces":
			storetest.NeedNamespaces(t)
		default:
			storetest.NeedPrograms(t, name)
		}
	}
}

// buildServer puts computerfsd beside computerfs.
var buildServer = sync.OnceValue(func() error {
	_, err := programtest.Build(filepath.Dir(binary), "computerfsd")
	return err
})

// stepPatience allows for a step that compiles.
const stepPatience = 5 * time.Minute

// inputLoop runs each input from descriptor 3, and writes its status to 4. Only go gets the real home,
// where its caches are.
const inputLoop = `
go() { HOME=$REAL_HOME command go "$@"; }
lastStatus=0
setStatus() { return "$lastStatus"; }
while read -r -d '' -u 3 typedInput; do
	setStatus
	eval "$typedInput" 3<&- 4>&-
	lastStatus=$?
	echo "$lastStatus" >&4
done`

// A pageReader has one bash, in a new home directory that the pages call /home/me.
type pageReader struct {
	t        *testing.T
	home     string
	inputs   io.Writer
	statuses *os.File
	// screen has both output streams, less what has been read.
	screen *os.File
	// toReal turns a page's paths and ports into this test's, and toShown turns them back.
	toReal, toShown *strings.Replacer
}

func newReader(t *testing.T) *pageReader {
	home, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	identity := "[user]\nname = Me\nemail = me@example.com\n"
	must(t, os.MkdirAll(filepath.Join(home, ".config/git"), 0o755))
	must(t, os.WriteFile(filepath.Join(home, ".config/git/config"), []byte(identity), 0o644))
	clone, err := filepath.Abs("..")
	must(t, err)
	port := freePort(t)
	reader := &pageReader{t: t, home: home}
	reader.toReal = strings.NewReplacer("~/computerfs", strconv.Quote(clone), examplePort, port,
		"go run ./cmd/computerfs", "computerfs") // which is built already
	reader.toShown = strings.NewReplacer(home, "/home/me", port, examplePort)
	reader.start()
	return reader
}

// examplePort is the one port on which the pages' servers listen.
const examplePort = "7420"

// freePort looks below the ports that the kernel hands out, so that no other test is given it meanwhile.
func freePort(t *testing.T) (port string) {
	eventually(t, "a port is free", func() bool {
		port = strconv.Itoa(20000 + rand.IntN(10000))
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		return err == nil && listener.Close() == nil
	})
	return port
}

func (reader *pageReader) start() {
	t := reader.t
	screenName := filepath.Join(t.TempDir(), "screen")
	screenEnd, err := os.OpenFile(screenName, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(t, err)
	defer screenEnd.Close()
	reader.screen, err = os.Open(screenName)
	must(t, err)
	inputsEnd, inputs, err := os.Pipe()
	must(t, err)
	defer inputsEnd.Close()
	statuses, statusesEnd, err := os.Pipe()
	must(t, err)
	defer statusesEnd.Close()
	reader.inputs, reader.statuses = inputs, statuses

	bash := exec.Command("bash", "-c", inputLoop)
	bash.Dir = reader.home
	bash.Env = []string{
		"HOME=" + reader.home, "REAL_HOME=" + os.Getenv("HOME"), "LC_ALL=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"),
	}
	for _, variable := range os.Environ() {
		if strings.HasPrefix(variable, "GO") || strings.HasPrefix(variable, "CGO_") ||
			strings.HasPrefix(variable, "XDG_CACHE_HOME=") {
			bash.Env = append(bash.Env, variable)
		}
	}
	bash.Stdout, bash.Stderr = screenEnd, screenEnd
	bash.ExtraFiles = []*os.File{inputsEnd, statusesEnd}
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, bash.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) // with what the page left running
		_ = bash.Wait()
		removeMountsBelow(reader.home)
		for _, file := range []*os.File{inputs, statuses, reader.screen} {
			must(t, file.Close())
		}
	})
}

// enter types a step. After one that ends in &, it waits as a reader would, for the output that the page shows.
func (reader *pageReader) enter(step pageStep) (printed string, status int) {
	t := reader.t
	_, err := io.WriteString(reader.inputs, reader.toReal.Replace(step.typed)+"\x00")
	must(t, err)
	must(t, reader.statuses.SetReadDeadline(time.Now().Add(stepPatience)))
	if _, err := fmt.Fscanln(bufio.NewReader(reader.statuses), &status); err != nil {
		t.Fatalf("line %d: %s did not end: %v", step.line, step.typed, err)
	}
	var raw []byte
	eventually(t, step.typed+" printed its first lines", func() bool {
		more, err := io.ReadAll(reader.screen)
		must(t, err)
		raw = append(raw, more...)
		return !strings.HasSuffix(step.typed, "&") || strings.Count(string(raw), "\n") >= strings.Count(step.text, "\n")
	})
	return reader.toShown.Replace(string(raw)), status
}
