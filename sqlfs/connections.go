package sqlfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"zombiezen.com/go/sqlite"

	"github.com/computerfs/computerfs/sqlfs/internal/gather"
)

const (
	maxIdleConnections = 8
	// A mapped file is read with no system call, but each mapping counts towards the process's
	// memory. So connections map the file, as it is when they open, only up to this in all.
	// An I/O error in a mapping kills the process, which loses nothing that was acknowledged.
	maxMappedBytes = 128 << 20
)

// pool lends SQLite connections, the latest returned first, since its pages are warm.
type pool struct {
	path   string
	mapped atomic.Int64

	mutex  sync.Mutex // guards the fields below
	idle   []*sqlite.Conn
	closed bool
}

func (p *pool) get() (*sqlite.Conn, error) {
	p.mutex.Lock()
	closed, last := p.closed, len(p.idle)-1
	if last >= 0 {
		conn := p.idle[last]
		p.idle = p.idle[:last]
		p.mutex.Unlock()
		return conn, nil
	}
	p.mutex.Unlock()
	if closed {
		return nil, fs.ErrClosed
	}
	return p.connect()
}

func (p *pool) connect() (*sqlite.Conn, error) {
	conn, err := sqlite.OpenConn(gather.URI(p.path), sqlite.OpenReadWrite|sqlite.OpenURI)
	if err != nil {
		return nil, explain(err)
	}
	// Our writers queue in the side file. This wait is for recovery, and for other programs.
	conn.SetBusyTimeout(busyTimeout)
	setup := transaction{conn: conn}
	err = setup.run(func(t *transaction) error {
		t.pragma("synchronous=NORMAL", "wal_autocheckpoint=0", "cache_size=-2048", "temp_store=MEMORY",
			fmt.Sprint("journal_size_limit=", walLimit))
		if info, err := os.Stat(p.path); err == nil && p.mapped.Add(info.Size()) <= maxMappedBytes {
			t.pragma(fmt.Sprint("mmap_size=", info.Size()))
		}
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

const busyTimeout = 30 * time.Second

func (p *pool) put(conn *sqlite.Conn) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed || len(p.idle) >= maxIdleConnections || !conn.AutocommitEnabled() {
		_ = conn.Close() // it holds nothing that was committed
		return
	}
	p.idle = append(p.idle, conn)
}

func (p *pool) close() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var err error
	for _, conn := range p.idle {
		err = errors.Join(err, conn.Close())
	}
	p.idle, p.closed = nil, true
	return err
}
