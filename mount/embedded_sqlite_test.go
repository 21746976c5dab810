//go:build linux

package mount_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/shellbackend"
	"github.com/computerfs/computerfs/sqlfs"
)

// embedded runs a script in the embedded shell, and returns all that it printed.
func embedded(t *testing.T, store *sqlfs.Store, script string) string {
	var output strings.Builder
	_, err := shellbackend.Run(t.Context(), script, shellbackend.Config{
		FS: store.FS().Batched(), Stdout: &output, Stderr: &output,
	})
	if err != nil {
		t.Error(err)
	}
	return output.String()
}

func TestTheEmbeddedSQLiteAndARealOneLoseNoUpdate(t *testing.T) {
	storetest.NeedPrograms(t, "sqlite3", "timeout")
	const writers = `for writer in 1 2; do
			for i in {1..8}; do
				timeout 100 sqlite3 -cmd '.timeout 90000' db 'update c set n = n + 1; insert into t values (randomblob(900))'
			done &
		done; wait`
	const check = `timeout 100 sqlite3 db 'select n from c; select count(*) from t; pragma integrity_check'`
	for _, journal := range []string{"delete", "wal"} {
		t.Run(journal, func(t *testing.T) {
			dir, store := mounted(t)
			other := storetest.Open(t, store.Path())
			embedded(t, store, `sqlite3 db 'pragma journal_mode=`+journal+`; create table c as select 0 n;
				create table t(n); create index i on t(n)'`)
			var scripts sync.WaitGroup
			for _, opened := range []*sqlfs.Store{store, other} {
				scripts.Go(func() {
					if got := embedded(t, opened, writers); got != "" {
						t.Error(got)
					}
				})
			}
			bash(t, dir, writers)
			scripts.Wait()
			if real, ours := bash(t, dir, check), embedded(t, other, check); real != "48\n48\nok\n" || ours != real {
				t.Errorf("the real one got %q, and ours %q", real, ours)
			}
		})
	}
}

func TestTheEmbeddedSQLiteWaitsForARealOneAndRecoversWhatItLeft(t *testing.T) {
	storetest.NeedPrograms(t, "sqlite3", "timeout")
	for _, journal := range []string{"delete", "wal"} {
		t.Run(journal, func(t *testing.T) {
			dir, store := mounted(t)
			var tries sync.WaitGroup
			tries.Go(func() {
				got := embedded(t, store, `timeout 60 sh -c 'until [ -e held ]; do sleep 0.01; done'
					sqlite3 db '.timeout 50' 'insert into t values (2)'; touch tried`)
				if !strings.Contains(got, "database is locked") {
					t.Errorf("while it was held, got %q", got)
				}
			})
			// It is killed with one row committed, and a transaction that has spilled from its cache.
			left := bash(t, dir, `timeout 100 sqlite3 db 'pragma journal_mode=`+journal+`; create table t(n); insert into t values (1);
					pragma cache_size=5; begin; insert into t select zeroblob(3000) from generate_series(1, 50)' \
					'.shell touch held; until [ -e tried ]; do sleep 0.01; done; kill -9 $PPID' > /dev/null 2>&1 &
				wait $! 2> /dev/null || echo db-*`)
			tries.Wait()
			if want := map[string]string{"delete": "db-journal\n", "wal": "db-shm db-wal\n"}[journal]; left != want {
				t.Errorf("it left %q", left)
			}
			got := embedded(t, store, `sqlite3 db 'insert into t values (3)'; ls db*`)
			got += bash(t, dir, `timeout 100 sqlite3 db 'select n from t; pragma integrity_check'`)
			if got != "db\n1\n3\nok\n" {
				t.Error(got)
			}
		})
	}
}
