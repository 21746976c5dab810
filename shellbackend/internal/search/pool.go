package search

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"sync"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// A batch is full with this many files or bytes. Handing over each file would cost more than
// searching it.
const (
	batchFiles = 32
	batchBytes = 128 << 10
	// batchesAhead, for each core, keeps the other cores busy while one searches a large file.
	batchesAhead = 16
)

// pool searches files on every core, and prints their results in order. It belongs to the
// command's goroutine.
type pool struct {
	env   *command.Env
	query *query
	total tally
	// own searches streams, and jobs too small to be worth a worker.
	own *searcher

	filling     []target
	fillingSize int64
	// running holds the batches whose results are not yet printed, the oldest first.
	running []*batch
	// spare holds the targets of printed batches, to be filled again.
	spare   [][]target
	jobs    chan *batch
	workers sync.WaitGroup
	context context.Context
	cancel  context.CancelFunc
	opened  bool // a file's lines have been printed
}

type batch struct {
	targets    []target
	deliveries chan delivery
}

// delivery is a piece of a searcher's results, in the order of its fields.
type delivery struct {
	opensFile bool
	text      []byte
	warning   string
	tally     tally
}

func newPool(env *command.Env, q *query) *pool {
	p := &pool{env: env, query: q}
	p.context, p.cancel = context.WithCancel(env.Context)
	p.own = newSearcher(p.context, env.FS, q, p.print)
	return p
}

// close stops the workers. It is deferred, as a failed write ends the command by a panic.
func (p *pool) close() {
	p.cancel()
	if p.jobs != nil {
		close(p.jobs)
	}
	p.workers.Wait()
	p.own.release()
}

// add queues a file. It returns fs.SkipAll once the answer is known.
func (p *pool) add(file target) error {
	p.env.CheckInterrupt()
	if file.err == nil && (file.stream != nil || !file.attr.Mode.IsRegular() || lowlevel.FS.Unstored(file.attr.Ino)) {
		p.finish()
		if !p.answered() {
			p.searchStream(file)
		}
	} else {
		p.filling, p.fillingSize = append(p.filling, file), p.fillingSize+file.attr.Size
		if len(p.filling) == batchFiles || p.fillingSize >= batchBytes {
			p.dispatch()
		}
	}
	if p.answered() {
		return fs.SkipAll
	}
	return nil
}

func (p *pool) answered() bool { return p.query.report == reportNothing && p.total.matchingFiles > 0 }

func (p *pool) searchStream(file target) {
	if file.stream == nil {
		if file.stream, file.err = p.env.Open(file.name); file.err == nil {
			defer file.stream.Close()
		}
	}
	p.own.searchAll([]target{file})
}

// finish prints the results of all that was added.
func (p *pool) finish() {
	if len(p.running) == 0 {
		p.own.searchAll(p.filling)
		p.filling, p.fillingSize = nil, 0
		return
	}
	p.dispatch()
	p.drain(0)
}

func (p *pool) dispatch() {
	cores := min(runtime.GOMAXPROCS(0), cmp.Or(p.query.threads, unlimited))
	if p.jobs == nil {
		p.jobs = make(chan *batch, batchesAhead*cores+1)
		for range cores {
			p.workers.Go(p.work)
		}
	}
	job := &batch{targets: p.filling, deliveries: make(chan delivery, 1+len(p.filling))}
	p.running = append(p.running, job)
	p.filling, p.fillingSize = p.emptyTargets(), 0
	p.jobs <- job
	p.drain(batchesAhead * cores)
}

func (p *pool) emptyTargets() []target {
	if len(p.spare) == 0 {
		return make([]target, 0, batchFiles)
	}
	targets := p.spare[len(p.spare)-1]
	p.spare = p.spare[:len(p.spare)-1]
	return targets[:0]
}

// drain prints batches until few enough are left. Workers take them in order, so the oldest is
// never stuck behind one that waits for its turn to print.
func (p *pool) drain(leave int) {
	for ; len(p.running) > leave && !p.answered(); p.running = p.running[1:] {
		for d := range p.running[0].deliveries {
			p.print(d)
		}
		p.spare = append(p.spare, p.running[0].targets)
		p.env.CheckInterrupt()
	}
}

func (p *pool) print(d delivery) (kept bool) {
	p.env.CheckInterrupt()
	if d.opensFile && p.opened {
		p.env.Stdout.Text(p.query.between)
	}
	p.opened = p.opened || d.opensFile
	p.env.Stdout.Bytes(d.text)
	if d.warning != "" {
		_, _ = io.WriteString(p.env.Stderr(), d.warning+"\n") // there is nowhere else to report
	}
	p.total.add(d.tally)
	return false
}

func (p *pool) work() {
	var current *batch
	s := newSearcher(p.context, p.env.FS, p.query, func(d delivery) (kept bool) {
		select {
		case current.deliveries <- d:
		case <-p.context.Done():
		}
		return true
	})
	defer s.release()
	for current = range p.jobs {
		p.runBatch(s, current)
	}
}

func (p *pool) runBatch(s *searcher, job *batch) {
	defer close(job.deliveries)
	defer func() {
		// The framework turns a panic into a failure only on the command's own goroutine.
		// An interrupt panics too, in the middle of a long line.
		if cause := recover(); cause != nil && p.context.Err() == nil {
			s.deliver(delivery{warning: fmt.Sprintf("%s: internal error: %v", p.env.Name, cause), tally: tally{failed: true}})
		}
	}()
	s.searchAll(job.targets)
}
