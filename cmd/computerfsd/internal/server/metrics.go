package server

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// durationBuckets run from a warm call to a long build, in seconds.
var durationBuckets = []float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 300}

// metrics has no label whose values a caller chooses, so its size is bounded.
type metrics struct {
	handler                         http.Handler
	requests, scripts               *prometheus.CounterVec
	requestDuration, scriptDuration *prometheus.HistogramVec
}

func newMetrics(workspaces *registry) *metrics {
	all := prometheus.NewRegistry()
	all.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		gauges{workspaces})
	add := promauto.With(all)
	return &metrics{
		handler: promhttp.HandlerFor(all, promhttp.HandlerOpts{}),
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "computerfsd_requests_total", Help: "Requests that have been answered.",
		}, []string{"route", "method", "status"}),
		requestDuration: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "computerfsd_request_duration_seconds", Help: "How long requests took.", Buckets: durationBuckets,
		}, []string{"route"}),
		scripts: add.NewCounterVec(prometheus.CounterOpts{
			Name: "computerfsd_scripts_total", Help: "Scripts that have been run for a call.",
		}, []string{"backend", "outcome"}),
		scriptDuration: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "computerfsd_script_duration_seconds", Help: "How long those scripts took.", Buckets: durationBuckets,
		}, []string{"backend"}),
	}
}

var knownMethods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}

func (m *metrics) countRequest(r *http.Request, response *response, started time.Time) {
	route := cmp.Or(response.label, "other")
	method := "other"
	if slices.Contains(knownMethods, r.Method) {
		method = r.Method
	}
	status := strconv.Itoa(response.status)
	if response.Header().Get(portHeader) != "" {
		status = status[:1] + "xx" // a server in a machine may answer with any number
	}
	m.requests.WithLabelValues(route, method, status).Inc()
	m.requestDuration.WithLabelValues(route).Observe(time.Since(started).Seconds())
}

func (m *metrics) countScript(backend string, started time.Time, succeeded bool) {
	outcome := "failure"
	if succeeded {
		outcome = "success"
	}
	m.scripts.WithLabelValues(backend, outcome).Inc()
	m.scriptDuration.WithLabelValues(backend).Observe(time.Since(started).Seconds())
}

func (s *Server) showMetrics(c *call) error {
	s.metrics.handler.ServeHTTP(c.response, c.request)
	return nil
}
