package main

import (
	"os/exec"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/pythontest"
)

func startWithPython(t testing.TB) *process {
	return start(t, []string{"COMPUTERFS_RUNTIMES=" + pythontest.Need(t)})
}

func TestTheServerRunsPython(t *testing.T) {
	t.Parallel()
	startWithPython(t).wantOutput("a", `python3 -c 'open("f", "w").write("kept")'; cat f`, "kept")
}

func BenchmarkWarmPythonAgainstNative(b *testing.B) {
	p := startWithPython(b)
	ours := func() { p.wantOutput("a", "python3 -c 'print(1)'", "1\n") }
	ours()
	times := medians(b, ours, func() {
		if output, err := exec.Command("/usr/bin/python3", "-c", "print(1)").Output(); string(output) != "1\n" {
			b.Fatal(err)
		}
	})
	b.ReportMetric(times[0], "server-ms")
	b.ReportMetric(times[1], "native-ms")
	b.ReportMetric(times[0]/times[1], "ratio")
}
