package e2e

import (
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// comparison prints how long we take beside another way, a step a line.
type comparison struct {
	*testing.B
	ratios []float64
}

func compareWith(b *testing.B, other string) *comparison {
	fmt.Printf("\n%-28s%12s%12s%8s\n", b.Name(), other+" ms", "ours ms", "ratio")
	return &comparison{B: b}
}

func (c *comparison) add(step string, theirs, ours []time.Duration) {
	milliseconds := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
	}
	c.ratios = append(c.ratios, milliseconds(ours)/milliseconds(theirs))
	fmt.Printf("%-28s%12.1f%12.1f%8.2f\n", step, milliseconds(theirs), milliseconds(ours), c.ratios[len(c.ratios)-1])
}

// race runs the two ways in turn, and wants the same output of both.
func (c *comparison) race(step string, rounds int, theirs, ours func() string) {
	var times [2][]time.Duration
	for range rounds {
		var printed [2]string
		for side, run := range []func() string{theirs, ours} {
			started := time.Now()
			printed[side] = run()
			times[side] = append(times[side], time.Since(started))
		}
		if printed[0] != printed[1] {
			c.Fatalf("%s printed %.200q, want %.200q", step, printed[1], printed[0])
		}
	}
	c.add(step, times[0], times[1])
}

// silently is for a way whose output is not to be compared.
func silently(run func()) func() string {
	return func() string {
		run()
		return ""
	}
}

// report sums up the ratios. One step can carry their geometric mean, so it gives the median too.
func (c *comparison) report() {
	var sum float64
	for _, ratio := range c.ratios {
		sum += math.Log(ratio)
	}
	c.ReportMetric(0, "ns/op")
	c.ReportMetric(math.Exp(sum/float64(len(c.ratios))), "mean")
	sorted := slices.Sorted(slices.Values(c.ratios))
	last := len(sorted) - 1
	c.ReportMetric((sorted[last/2]+sorted[(last+1)/2])/2, "median")
	c.ReportMetric(sorted[last], "worst")
}

// sourceTree returns a directory whose "src" is a part of Go's own source: about 2,500 files.
func sourceTree(b *testing.B) string {
	dir := b.TempDir()
	output(b, hostShell(b, dir, `mkdir src && cp -r --no-preserve=mode "$(HOME=$PWD go env GOROOT)"/src/{encoding,go,internal,net} src`))
	return dir
}

type step struct{ name, script string }

const gitAs = "git -c user.name=Agent -c user.email=agent@example.com -c gc.auto=0"

var shellSteps = []step{
	{"start", `echo ready`},
	{"arithmetic", `n=0 total=0; while ((n++ < 100000)); do total=$((total + n % 9)); done; echo $total`},
	{"functions", `last() { local word=$1; tails+=${word: -1}; }; for n in {1..20000}; do last $n; done; echo ${#tails}`},
	{"substitutions", `for n in {1..2000}; do copy=$(printf %s $n); done; echo $copy`},
	{"a command for each file", `for file in src/net/http/*.go; do basename $file; head -1 $file; done | cksum`},
	{"view lines", `nl -ba src/net/http/transport.go | sed -n 400,460p`},
	{"grep for a word", `grep -rn ReadDeadline src | sort`},
	{"grep for a pattern", `grep -rnE --include='*.go' 'type \w+(Reader|Writer) struct' src | sort`},
	{"grep -i", `grep -rli deprecated src | sort`},
	{"find", `find src -name '*.go' -size +16k | sort`},
	{"count words", `cat src/go/types/*.go | tr -cs a-zA-Z '\n' | sort | uniq -c | sort -rn | sed 10q`},
	{"awk", `awk '/^type /{types++} {fields += NF} END {print types, fields}' src/go/types/*.go src/net/*.go`},
	{"sed -i", `sed -i s/error/ERRNO_/g src/net/*.go; sed -i s/ERRNO_/error/g src/net/*.go; cat src/net/*.go | cksum`},
	{"cp -r, rm -r", `cp -r src copy; ls -R copy | wc -l; rm -r copy`},
	{"create files", `mkdir many; for n in {1..2000}; do echo $n > many/$n; done; rm -r many`},
	{"git add, commit", `cd src; rm -rf .git; git init -qb main; git add .; ` + gitAs + ` commit -qm start; git write-tree`},
	{"git status", `cd src; git status -s`},
	{"git diff", `cd src; echo >> go/ast/ast.go; git diff; git checkout -q go/ast/ast.go`},
}

// BenchmarkShell times the embedded shell, and real bash with GNU tools and git on the disk. Cold is
// a new process for each script, and warm is a call to a running MCP server, as an agent makes it.
func BenchmarkShell(b *testing.B) {
	b.Run("cold", func(b *testing.B) {
		w := newWorkspace(b)
		raceWithBash(b, w, "%s", func(script string) string { return w.run("exec", "--env=LC_ALL=C", script) })
	})
	b.Run("warm", func(b *testing.B) {
		w := newWorkspace(b)
		w.exec("true")
		server := exec.Command(binary, "-w", w.file, "mcp", "--env=LC_ALL=C")
		session, err := mcp.NewClient(&mcp.Implementation{Name: "benchmark"}, nil).
			Connect(b.Context(), &mcp.CommandTransport{Command: server}, nil)
		must(b, err)
		defer session.Close()
		// The tool cuts long output, mixes in the error stream, and adds a line of its own.
		raceWithBash(b, w, "(%s) 2>/dev/null | cksum", func(script string) string {
			call := &mcp.CallToolParams{Name: "bash", Arguments: map[string]any{"command": script}}
			result, err := session.CallTool(b.Context(), call)
			must(b, err)
			first, _, _ := strings.Cut(result.Content[0].(*mcp.TextContent).Text, "\n")
			return first + "\n"
		})
	})
}

// raceWithBash puts each of the shell's steps in format, and runs it on both sides.
func raceWithBash(b *testing.B, w *workspace, format string, run func(script string) string) {
	dir := sourceTree(b)
	w.run("import", filepath.Join(dir, "src"))
	c := compareWith(b, "bash")
	for _, s := range shellSteps {
		script := fmt.Sprintf(format, s.script)
		c.race(s.name, 5, func() string {
			bash := program(b, "bash", "-c", script)
			bash.Dir, bash.Env = dir, append(bash.Env, "LC_ALL=C")
			return output(b, bash)
		}, func() string { return run(script) })
	}
	c.report()
}

func BenchmarkImport(b *testing.B) {
	source, c := filepath.Join(sourceTree(b), "src"), compareWith(b, "cp")
	for _, s := range []step{{"cp -r", ""}, {"cp -r, then sync", "; sync -f ."}} {
		c.race(s.name, 5,
			func() string { return output(b, hostShell(b, b.TempDir(), "cp -r "+source+" ."+s.script)) },
			silently(func() { newWorkspace(b).run("import", source) }))
		unix.Sync()
	}
}

func BenchmarkLinuxBackend(b *testing.B) {
	storetest.NeedNamespaces(b)
	w := newWorkspace(b)
	compareWith(b, "embedded").race("true", 21,
		func() string { return w.exec("true") }, func() string { return w.run("exec", "--backend=linux", "true") })
}

var mountSteps = []step{
	{"untar", `tar -xf "$HOME/src.tar" --no-same-owner`},
	{"grep -r, cold", `grep -rc Deadline src | sort | cksum`},
	{"grep -r, warm", `grep -rc Timeout src | sort | cksum`},
	{"find and stat", `find src -type f -printf '%p %s\n' | sort | cksum`},
	{"git add, commit", `cd src; git init -q; git add .; ` + gitAs + ` commit -qm start; git write-tree`},
	{"git status", `cd src; echo >> go/ast/ast.go; git status -s`},
	{"create 30,000 files", `mkdir many; for n in {1..30000}; do echo $n > many/$n; done`},
	{"append 2,000 lines", `for n in {1..2000}; do echo $n >> lines; done; cksum lines`},
	{"write 256 MiB, fsync", `dd if="$HOME/large" of=large bs=1M conv=fsync status=none`},
	{"read 256 MiB, cold", `cksum large`},
	{"copy 256 MiB", `cp large copy`},
	{"rm -r", `rm -r src; ls`},
}

// coldScripts drop from the kernel's cache what a step is about to read.
var coldScripts = map[string]string{
	"grep -r, cold":      `find src -type f -exec dd if={} iflag=nocache count=0 status=none \;`,
	"read 256 MiB, cold": `dd if=large iflag=nocache count=0 status=none`,
}

// BenchmarkMount times host tools on a mount, and on the disk.
func BenchmarkMount(b *testing.B) {
	home := sourceTree(b)
	output(b, hostShell(b, home, "tar -cf src.tar src"))
	roots := []string{b.TempDir(), newWorkspace(b).mount().dir}
	times, printed := map[string][2][]time.Duration{}, map[string]string{}
	for round := range 3 {
		large, err := io.ReadAll(io.LimitReader(noise(fmt.Sprint(round)), 256<<20)) // new, so that none is shared
		must(b, err)
		must(b, os.WriteFile(filepath.Join(home, "large"), large, 0o644))
		for side, root := range roots {
			output(b, hostShell(b, root, fmt.Sprint("mkdir ", round)))
			for _, s := range mountSteps {
				dir := filepath.Join(root, fmt.Sprint(round))
				if coldScripts[s.name] != "" {
					output(b, hostShell(b, dir, coldScripts[s.name]))
				}
				unix.Sync()
				tool := hostShell(b, dir, s.script)
				tool.Env = append(tool.Env, "HOME="+home, "LC_ALL=C")
				started := time.Now()
				got := output(b, tool)
				if side == 0 {
					printed[s.name] = got
				} else if got != printed[s.name] {
					b.Fatalf("%s printed %q, want %q", s.name, got, printed[s.name])
				}
				both := times[s.name]
				both[side] = append(both[side], time.Since(started))
				times[s.name] = both
			}
		}
	}
	c := compareWith(b, "disk")
	for _, s := range mountSteps {
		c.add(s.name, times[s.name][0], times[s.name][1])
	}
	c.report()
}
