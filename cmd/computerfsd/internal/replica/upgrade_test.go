package replica

import (
	"database/sql"
	"os"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/buckettest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// format1Workspace stands for a server of the release that wrote format 1.
type format1Workspace struct{ *sql.DB }

func (w format1Workspace) SetSetting(name, value string) error {
	_, err := w.Exec("INSERT OR REPLACE INTO settings VALUES(?, ?)", name, value)
	return err
}

func TestAReplicaOfFormat1IsUpgraded(t *testing.T) {
	t.Parallel()
	endpoint := buckettest.Start(t).Endpoint
	for _, successor := range []string{"the same server", "another server"} {
		t.Run(successor, func(t *testing.T) {
			older, next := newMachine(t, endpoint), newMachine(t, endpoint)
			older.must(os.WriteFile(older.path, storetest.Fixture(t, 1), 0o600))
			holding, err := older.Take(name, older.path, false, func(bool) (Workspace, error) {
				db, err := sql.Open("sqlite", older.path)
				return format1Workspace{db}, err
			})
			older.must(err)
			older.must(holding.Close())
			older.want(older.restored(), "dir/small", []byte("small\n"))

			if successor == "the same server" {
				next = older
			}
			next.must(next.take())
			next.must(next.write("new", []byte("new")))
			files := next.restored()
			next.want(files, "dir/small", []byte("small\n"))
			next.want(files, "new", []byte("new"))
			next.must(next.Close())
			next.want(next.restored(), "new", []byte("new"))
		})
	}
}
