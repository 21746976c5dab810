package buckettest

import (
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// shared is the server that [Share] hands out. It runs for as long as any test uses it.
var shared struct {
	mutex  sync.Mutex // guards the fields below
	users  int
	server Server
	dir    string
	stop   func()
}

// Share returns a new bucket in a server that the tests which run at this moment have in common.
// Starting a server costs more than most tests do. A test that kills its server needs [Start].
func Share(t testing.TB) *Server {
	t.Helper()
	storetest.NeedPrograms(t, "minio")
	return join(t).withBucket(t, strings.ToLower(rand.Text()))
}

func join(t testing.TB) Server {
	t.Helper()
	shared.mutex.Lock()
	defer shared.mutex.Unlock()
	if shared.users == 0 {
		shared.dir = storetest.UnownedMemoryDir(t)
		shared.server, shared.stop = launch(t, shared.dir)
	}
	shared.users++
	t.Cleanup(func() { leave(t) })
	return shared.server
}

func leave(t testing.TB) {
	shared.mutex.Lock()
	defer shared.mutex.Unlock()
	shared.users--
	if shared.users > 0 {
		return
	}
	shared.stop()
	if err := os.RemoveAll(shared.dir); err != nil {
		t.Error(err)
	}
}
