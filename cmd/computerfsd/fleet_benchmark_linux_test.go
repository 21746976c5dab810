package main

import (
	"flag"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var fleetSize = flag.Int("fleet", 1000, "how many workspaces BenchmarkFleet makes")

const (
	fleetCallers = 64
	// fleetTemplate makes 5 MB that cannot be compressed, in 250 files.
	fleetTemplate = "mkdir src; for i in $(seq 250); do head -c 20000 /dev/urandom > src/$i; done"
)

// BenchmarkFleet makes each workspace from a template and gives it a token. Its user then writes a
// mark, and once all have, finds that mark alone, and cannot open the neighbour's.
func BenchmarkFleet(b *testing.B) {
	for _, backend := range []string{"shell", "linux"} {
		b.Run(backend, func(b *testing.B) {
			for b.Loop() {
				runFleet(b, start(b, nil, "--backend", backend), 6000)
			}
		})
	}
	b.Run("replicas", func(b *testing.B) {
		for b.Loop() {
			runFleet(b, newCluster(b).start("--max-open", "128", "--max-dir", "1GB"), 2000)
		}
	})
}

func runFleet(b *testing.B, p *process, diskMB float64) {
	p.wantOutput("template", fleetTemplate, "")
	name := func(i int) string { return fmt.Sprint("w", i%*fleetSize) }
	tokens := make([]string, *fleetSize)
	stopWatching := p.watchPeaks()
	eachOfFleet(b, "create", func(i int) {
		p.want(p.call("PUT "+name(i), `{"from": "template"}`), 201, "")
		tokens[i] = p.mint(name(i)).Token
	})
	eachOfFleet(b, "write", func(i int) {
		p.as(tokens[i]).wantOutput(name(i), "touch mark-"+name(i)+" /tmp/mark-"+name(i)+"; cat src/* | wc -c", "5000000\n")
	})
	eachOfFleet(b, "check", func(i int) {
		user := p.as(tokens[i])
		user.wantOutput(name(i), "echo mark-* /tmp/mark-*", fmt.Sprintf("mark-%s /tmp/mark-%[1]s\n", name(i)))
		user.want(user.exec(name(i+1), ":"), 403, "")
	})
	if listed := p.list("w", 100); len(listed) != *fleetSize {
		b.Errorf("%d are listed", len(listed))
	}
	eachOfFleet(b, "delete", func(i int) { p.want(p.call("DELETE "+name(i), ""), 204, "") })
	peak, peakDisk := stopWatching()
	// These allow each of the 256 workspaces that may be open, with its machine, 24 MB and 60 descriptors.
	if peak.megabytes > 6144 || peak.descriptors > 15360 || peakDisk > diskMB || p.diskMB() > 20 {
		b.Errorf("it took %.0f MB, %.0f descriptors and %.0f MB of disk, and left %.0f MB",
			peak.megabytes, peak.descriptors, peakDisk, p.diskMB())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(peak.megabytes, "MB")
	b.ReportMetric(peak.descriptors, "descriptors")
	b.ReportMetric(peakDisk, "disk-MB")
}

// eachOfFleet has the callers share out a step for each workspace.
func eachOfFleet(b *testing.B, title string, step func(i int)) {
	started := time.Now()
	var next atomic.Int64
	var group sync.WaitGroup
	for range fleetCallers {
		group.Go(func() {
			for i := next.Add(1); i <= int64(*fleetSize) && !b.Failed(); i = next.Add(1) {
				step(int(i - 1))
			}
		})
	}
	group.Wait()
	b.ReportMetric(float64(*fleetSize)/time.Since(started).Seconds(), title+"s/s")
}

// watchPeaks samples the server every two seconds.
func (p *process) watchPeaks() (stop func() (peak usage, diskMB float64)) {
	var peak usage
	disks := []float64{0}
	var stopped atomic.Bool
	var group sync.WaitGroup
	group.Go(func() {
		for ; !stopped.Load(); time.Sleep(2 * time.Second) {
			now := p.usage()
			peak.megabytes = max(peak.megabytes, now.megabytes)
			peak.descriptors = max(peak.descriptors, now.descriptors)
			disks = append(disks, p.diskMB())
		}
	})
	return func() (usage, float64) {
		stopped.Store(true)
		group.Wait()
		return peak, slices.Max(disks)
	}
}

func (p *process) diskMB() (total float64) {
	_ = filepath.Walk(p.dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil { // it may have been removed
			total += float64(info.Size()) / 1e6
		}
		return nil
	})
	return total
}
