package linuxbackend_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/computerfs/computerfs/linuxbackend"
)

// BenchmarkStart times a machine's first call, which starts it, beside its second.
func BenchmarkStart(b *testing.B) {
	store := newStore(b)
	var times [2][]time.Duration
	for b.Loop() {
		machine := linuxbackend.New(linuxbackend.Config{FS: store.FS()})
		for call := range times {
			started := time.Now()
			must(b, machine.Check(b.Context()))
			times[call] = append(times[call], time.Since(started))
		}
		must(b, machine.Close())
	}
	b.ReportMetric(0, "ns/op")
	for call, unit := range []string{"first-ms", "second-ms"} {
		slices.Sort(times[call])
		b.ReportMetric(times[call][len(times[call])/2].Seconds()*1000, unit)
	}
}

// BenchmarkIdleMachines gives what each of 100 costs: the memory of this process and its children,
// with shared pages counted once, the kernel's own, and the processor.
func BenchmarkIdleMachines(b *testing.B) {
	const machines, idle = 100, 10 * time.Second
	for b.Loop() {
		before := measureCost(b)
		for range machines {
			newMachine(b, linuxbackend.Config{}).expect("echo hi > a; cat a", "hi\n0")
		}
		time.Sleep(time.Second)
		started := measureCost(b)
		time.Sleep(idle)
		after := measureCost(b)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(after.userKB-before.userKB)/1024/machines, "MiB")
		b.ReportMetric(float64(after.kernelKB-before.kernelKB)/1024/machines, "kernel-MiB")
		b.ReportMetric(float64(after.descriptors-before.descriptors)/machines, "descriptors")
		b.ReportMetric(100*float64(after.processor-started.processor)/float64(idle)/machines, "%core")
	}
}

type cost struct {
	userKB, kernelKB, descriptors int
	processor                     time.Duration
}

func measureCost(b *testing.B) (total cost) {
	field := func(file, name string) (value int) {
		text, _ := os.ReadFile(file) // a thread may have ended
		_, rest, _ := strings.Cut(string(text), name)
		_, _ = fmt.Sscan(rest, &value)
		return value
	}
	threadsOf := func(pid string) (dirs []string) {
		threads, _ := os.ReadDir("/proc/" + pid + "/task")
		for _, thread := range threads {
			dirs = append(dirs, "/proc/"+pid+"/task/"+thread.Name())
		}
		return dirs
	}
	pids := []string{fmt.Sprint(syscall.Getpid())}
	processes, err := os.ReadDir("/proc")
	must(b, err)
	for _, process := range processes {
		if field("/proc/"+process.Name()+"/status", "\nPPid:") == syscall.Getpid() {
			pids = append(pids, process.Name())
		}
	}
	for _, pid := range pids {
		total.userKB += field("/proc/"+pid+"/smaps_rollup", "\nPss:")
		for _, thread := range threadsOf(pid) {
			total.processor += time.Duration(field(thread+"/schedstat", ""))
		}
	}
	for _, name := range []string{"\nSUnreclaim:", "\nKernelStack:", "\nPageTables:"} {
		total.kernelKB += field("/proc/meminfo", name)
	}
	descriptors, err := os.ReadDir("/proc/self/fd")
	must(b, err)
	total.descriptors = len(descriptors)
	return total
}
