package sqlfs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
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
	maxMappedBytes = 128 << 20
)

// pool lends SQLite connections, the latest returned first, since its pages are warm.
type pool struct {
	connect func() (*sqlite.Conn, error)
	mapped  atomic.Int64

	mutex  sync.Mutex // guards the fields below
	idle   []*sqlite.Conn
	closed bool
	// spoilt holds the connections that a memory fault stopped in the middle of a call.
	spoilt []*sqlite.Conn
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

// connect opens a connection, which SQLite does by name.
func (s *Store) connect() (*sqlite.Conn, error) {
	uri, flags := gather.URI(s.path), sqlite.OpenReadWrite
	if s.unwritable != nil {
		uri, flags = s.file.ReadOnlyURI(), sqlite.OpenReadOnly
	}
	conn, err := sqlite.OpenConn(uri, flags|sqlite.OpenURI)
	// The name must still lead to our file. SQLite has not yet read it, or looked for its WAL.
	if s.unwritable == nil && !s.file.IsFirst() {
		if _, displaced := s.file.Verify(); displaced != nil {
			_ = conn.Close() // it may be nil
			return nil, asFailure(displaced)
		}
	}
	if err != nil {
		return nil, explain(err)
	}
	// Our writers queue in the side file. This wait is for recovery, and for other programs.
	conn.SetBusyTimeout(busyTimeout)
	setup := transaction{store: s, conn: conn}
	configure := (*transaction).configureWriter
	if s.unwritable != nil {
		configure = (*transaction).configureReader
	}
	if err := setup.run(configure); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (t *transaction) configureWriter() error {
	// On macOS a plain fsync leaves the data in the drive's cache. Elsewhere fullfsync has no effect.
	t.pragma("synchronous=NORMAL", "fullfsync=ON", "wal_autocheckpoint=0", "cache_size=-2048", "temp_store=MEMORY",
		fmt.Sprint("journal_size_limit=", walLimit))
	if info, err := os.Stat(t.store.path); err == nil && t.store.pool.mapped.Add(info.Size()) <= maxMappedBytes {
		t.pragma(fmt.Sprint("mmap_size=", info.Size()))
	}
	return nil
}

func (t *transaction) configureReader() error {
	// With writable_schema, SQLite reads what is left of a file that has been cut short.
	t.pragma("locking_mode=EXCLUSIVE", "writable_schema=ON", "cache_size=-2048", "temp_store=MEMORY")
	if t.verifyFormat() == nil && t.number("PRAGMA user_version") < FormatVersion {
		t.showAsUpgraded()
	}
	return nil
}

const busyTimeout = 30 * time.Second

func (p *pool) put(conn *sqlite.Conn) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if found := slices.Index(p.spoilt, conn); found >= 0 {
		p.spoilt = slices.Delete(p.spoilt, found, found+1)
		_ = conn.Close() // its fault has been reported
		return
	}
	if p.closed || len(p.idle) >= maxIdleConnections || !conn.AutocommitEnabled() {
		_ = conn.Close() // it holds nothing that was committed
		return
	}
	p.idle = append(p.idle, conn)
}

// spoil keeps a connection from being lent again.
func (p *pool) spoil(conn *sqlite.Conn) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if conn != nil && !slices.Contains(p.spoilt, conn) {
		p.spoilt = append(p.spoilt, conn)
	}
}

func (p *pool) isSpoilt(conn *sqlite.Conn) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return slices.Contains(p.spoilt, conn)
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
