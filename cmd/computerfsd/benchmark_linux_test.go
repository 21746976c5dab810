package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// medians runs the steps in turn, so that a busy machine slows all alike, and returns milliseconds.
func medians(b *testing.B, steps ...func()) []float64 {
	times := make([][]time.Duration, len(steps))
	for b.Loop() {
		for i, step := range steps {
			started := time.Now()
			step()
			times[i] = append(times[i], time.Since(started))
		}
	}
	b.ReportMetric(0, "ns/op")
	middles := make([]float64, len(steps))
	for i := range times {
		slices.Sort(times[i])
		middles[i] = times[i][len(times[i])/2].Seconds() * 1000
	}
	return middles
}

func BenchmarkWarmEchoAgainstBash(b *testing.B) {
	p := start(b, nil)
	p.wantOutput("a", "echo hi", "hi\n")
	before, bashCPU := p.usage(), time.Duration(0)
	times := medians(b, func() { p.wantOutput("a", "echo hi", "hi\n") }, func() {
		bash := exec.Command("/bin/bash", "-c", "echo hi")
		if output, err := bash.Output(); string(output) != "hi\n" {
			b.Fatal(err)
		}
		bashCPU += bash.ProcessState.UserTime() + bash.ProcessState.SystemTime()
	})
	b.ReportMetric(float64(p.usage().cpu-before.cpu)/float64(bashCPU), "cpu-ratio")
	b.ReportMetric(times[0], "server-ms")
	b.ReportMetric(times[1], "bash-ms")
	b.ReportMetric(times[0]/times[1], "ratio")
}

// usage is what a server and all its descendants take.
type usage struct {
	megabytes, descriptors float64
	cpu                    time.Duration
}

func (p *process) usage() (total usage) {
	read := func(path string) string {
		text, _ := os.ReadFile(path) // a worker may have ended
		return string(text)
	}
	server := strconv.Itoa(p.command.Process.Pid)
	children := map[string][]string{}
	times := map[string][]string{}
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		_, after, _ := strings.Cut(read(path), ") ")
		id, fields := filepath.Base(filepath.Dir(path)), strings.Fields(after)
		if len(fields) > 14 && !(fields[1] == server && isBeforeExec(fields[6])) {
			children[fields[1]] = append(children[fields[1]], id)
			times[id] = fields[11:15] // its own, and those of children that have ended
		}
	}
	ids := []string{server}
	for i := 0; i < len(ids); i++ {
		ids = append(ids, children[ids[i]]...)
		for _, field := range times[ids[i]] {
			ticks, _ := strconv.Atoi(field)
			total.cpu += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	for _, id := range ids {
		var kilobytes float64
		_, after, _ := strings.Cut(read("/proc/"+id+"/smaps_rollup"), "\nPss:")
		_, _ = fmt.Sscan(after, &kilobytes)
		open, _ := os.ReadDir("/proc/" + id + "/fd")
		total.megabytes += kilobytes * 1024 / 1e6
		total.descriptors += float64(len(open))
	}
	return total
}

// isBeforeExec reads a process's flags. Until it runs its program, a child lists its parent's descriptors.
func isBeforeExec(flags string) bool {
	const forkedOnly = 0x40
	bits, _ := strconv.Atoi(flags)
	return bits&forkedOnly != 0
}

// visit has callers share out one write to each of a number of workspaces.
func (p *process) visit(workspaces, callers int) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range callers {
		group.Go(func() {
			for i := next.Add(1); i <= int64(workspaces); i = next.Add(1) {
				p.wantOutput(fmt.Sprint("w", i), "echo hi > f; cat f", "hi\n")
			}
		})
	}
	group.Wait()
}

func BenchmarkReplicatedWrite(b *testing.B) {
	c := newCluster(b)
	owner := c.start()
	write := func(p *process, name string) func() {
		p.wantOutput(name, ":", "")
		return func() { p.wantOutput(name, "echo $RANDOM >> f", "") }
	}
	times := medians(b, write(start(b, nil), "a"), write(owner, "a"), write(c.start(), "a"), write(c.start("--async"), "b"))
	b.ReportMetric(times[0], "local-ms")
	b.ReportMetric(times[1]-times[0], "added-ms")
	b.ReportMetric(times[2]-times[0], "forwarded-added-ms")
	b.ReportMetric(times[3]-times[0], "async-added-ms")
}

// BenchmarkTakeover times a new server's first answer: after a hand-back, and after a crash once
// the lease has ended. The content cannot be compressed.
func BenchmarkTakeover(b *testing.B) {
	const lease = 6 * time.Second
	for title, size := range map[string]int64{"10MB": 10e6, "1GB": 1e9} {
		b.Run(title, func(b *testing.B) {
			c := newCluster(b)
			p := c.start("--lease", lease.String())
			response, err := p.send(b.Context(), "PUT a/files/workspace/f", io.LimitReader(rand.Reader, size))
			if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
				b.Fatal(response, err)
			}
			takeOver := func() time.Duration {
				p.kill()
				_ = os.RemoveAll(p.dir + ".gone")
				p = c.start("--lease", lease.String())
				time.Sleep(lease + 2*time.Second)
				started := time.Now()
				p.wantOutput("a", "stat -c %s f", fmt.Sprintln(size))
				return time.Since(started)
			}
			var handedBack, crashed time.Duration
			for b.Loop() {
				p.signal(syscall.SIGTERM)
				if err := p.command.Wait(); err != nil {
					b.Fatal(err)
				}
				handedBack += takeOver()
				crashed += takeOver()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(handedBack.Seconds()/float64(b.N), "handed-back-s")
			b.ReportMetric(crashed.Seconds()/float64(b.N), "crashed-s")
		})
	}
}

// BenchmarkIdleWorkspaces measures 1,000 replicated workspaces with no request: while they are
// held, and once they have been handed back.
func BenchmarkIdleWorkspaces(b *testing.B) {
	const window = 20 * time.Second
	for title, args := range map[string][]string{"held": {"--idle", "1h"}, "handed back": {"--idle", "1s"}} {
		b.Run(title, func(b *testing.B) {
			c := newCluster(b)
			way := c.newLink()
			p := c.start(append(args, "--endpoint", way.url, "--max-open", "1000")...)
			p.visit(1000, 4)
			time.Sleep(5 * time.Second)
			before, requests := p.usage(), way.requests.Load()
			for b.Loop() {
				time.Sleep(window)
			}
			after := p.usage()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(after.megabytes, "MB")
			b.ReportMetric(after.descriptors, "descriptors")
			b.ReportMetric(100*(after.cpu-before.cpu).Seconds()/b.Elapsed().Seconds(), "%core")
			b.ReportMetric(float64(way.requests.Load()-requests)/b.Elapsed().Seconds(), "bucket-requests/s")
		})
	}
}
