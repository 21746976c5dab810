package server

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sys/unix"
)

// gauges are the metrics that are read from the server when they are asked for.
type gauges struct{ workspaces *registry }

// Describe sends nothing, which leaves it to Collect.
func (gauges) Describe(chan<- *prometheus.Desc) {}

func (g gauges) Collect(to chan<- prometheus.Metric) {
	send := func(kind prometheus.ValueType, name, help string, value float64) {
		to <- prometheus.MustNewConstMetric(prometheus.NewDesc("computerfsd_"+name, help, nil, nil), kind, value)
	}
	gauge := func(name, help string, value float64) { send(prometheus.GaugeValue, name, help, value) }
	config := g.workspaces.config

	calls, jobs, jobsStarted := g.workspaces.running.counts()
	gauge("scripts_running", "Calls that are running.", float64(calls))
	gauge("jobs_running", "Jobs that are running.", float64(jobs))
	send(prometheus.CounterValue, "jobs_total", "Jobs that have been started.", float64(jobsStarted))
	gauge("max_running", "The limit on calls and jobs together.", float64(config.MaxRunning))

	open := g.workspaces.openSlots()
	var machines, failing int
	var lag time.Duration
	for _, each := range open {
		if workspaceWiring.HasMachine(each.workspace) {
			machines++
		}
		if each.behind() {
			failing++
		}
		if each.holding != nil {
			lag = max(lag, each.holding.Lag())
		}
	}
	gauge("workspaces_open", "Workspaces that are open.", float64(len(open)))
	gauge("max_open", "The limit on open workspaces.", float64(config.MaxOpen))
	gauge("machines_running", "Machines of the Linux backend that are running.", float64(machines))
	if config.Replicas != nil {
		gauge("replication_lag_seconds", "The longest that a commit has now waited to be uploaded.", lag.Seconds())
		gauge("replication_failing_workspaces", "Workspaces whose latest upload failed.", float64(failing))
	}
	if copies := g.workspaces.copies; copies != nil {
		send(prometheus.CounterValue, "evictions_total", "Copies that have been removed to keep to --max-dir.",
			float64(copies.evicted.Load()))
	}

	// A figure that cannot be had is left out, which an alert can notice.
	if size, err := g.workspaces.dir.size(time.Now()); err == nil {
		gauge("dir_workspaces", "Workspaces that have a file in --dir.", float64(size.workspaces))
		gauge("dir_bytes", "The size of the files in --dir.", float64(size.bytes))
	}
	var disk unix.Statfs_t
	if unix.Statfs(config.Dir, &disk) == nil {
		gauge("disk_available_bytes", "The space that is left on its disk.", float64(disk.Bavail)*float64(disk.Bsize))
	}
}
