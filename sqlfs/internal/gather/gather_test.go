package gather_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/computerfs/computerfs/sqlfs/internal/gather"
)

// Small caches make transactions spill, rewrite their frames and roll them back. A connection that
// does not use the layer checks what is in the file, and writes between the others.
func TestEveryConnectionSeesExactlyWhatWasCommitted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "odd ?#% name.db")
	run := func(conn *sqlite.Conn, sql string) (result string) {
		t.Helper()
		err := sqlitex.ExecuteTransient(conn, sql, &sqlitex.ExecOptions{ResultFunc: func(row *sqlite.Stmt) error {
			result = row.ColumnText(0)
			return nil
		}})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	var conns []*sqlite.Conn
	for _, name := range []string{path, gather.URI(path), gather.URI(path)} {
		conn, err := sqlite.OpenConn(name)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		run(conn, "PRAGMA cache_size=10")
		run(conn, "PRAGMA synchronous=OFF")
		conns = append(conns, conn)
	}
	run(conns[0], "CREATE TABLE t(id INTEGER PRIMARY KEY, data)")
	const digest = "SELECT group_concat(id || hex(substr(data, -4))) FROM t"
	random, want := rand.New(rand.NewPCG(1, 1)), ""
	for range 150 {
		conn := conns[random.IntN(3)]
		run(conn, "BEGIN")
		for range random.IntN(8) {
			run(conn, fmt.Sprintf("REPLACE INTO t VALUES(%d, randomblob(%d))", random.IntN(6), random.IntN(200_000)))
		}
		if random.IntN(3) == 0 {
			run(conn, "ROLLBACK")
		} else {
			want = run(conn, digest)
			run(conn, "COMMIT")
		}
		if got := run(conns[random.IntN(3)], digest); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	if result := run(conns[0], "PRAGMA integrity_check"); result != "ok" {
		t.Fatal(result)
	}
}
