package replica

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/computerfs/computerfs/internal/host/bucket"
	"github.com/computerfs/computerfs/internal/testing/buckettest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// machine is a server's bucket and disk, with one workspace that it may hold.
type machine struct {
	*testing.T
	*Bucket
	*Holding
	path  string
	store *sqlfs.Store
}

const name = "w"

func newMachine(t *testing.T, endpoint string) *machine {
	replicas, err := New(Config{
		URL: "s3://" + buckettest.Bucket + "/" + t.Name(), Advertise: rand.Text(), Lease: time.Hour,
		Logger: slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
		Access: bucket.Access{
			AccessKeyID: buckettest.AccessKey, SecretAccessKey: buckettest.SecretKey, Endpoint: endpoint, Region: "us-east-1",
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return &machine{T: t, Bucket: replicas, path: filepath.Join(t.TempDir(), name+".db")}
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

type storeWorkspace struct{ *sqlfs.Store }

func (w storeWorkspace) SetSetting(name, value string) error {
	return lowlevel.FS.SetSetting(w.FS(), name, value)
}

func (m *machine) take() (err error) {
	m.Holding, err = m.Take(name, m.path, true, func(mustExist bool) (Workspace, error) {
		var err error
		m.store, err = sqlfs.Open(m.path, sqlfs.Options{Create: !mustExist})
		return storeWorkspace{m.store}, err
	})
	return err
}

func (m *machine) write(file string, content []byte) error {
	m.Helper()
	m.must(m.store.FS().WriteFile(file, content, 0o644))
	return m.Commit(m.T.Context())
}

// restored checks the replica, and returns its files.
func (m *machine) restored() *sqlfs.FS {
	m.Helper()
	path := filepath.Join(m.TempDir(), "restored.db")
	m.must(m.Restore(m.T.Context(), name, path))
	return storetest.Open(m.T, path).FS()
}

func (m *machine) want(files *sqlfs.FS, file string, content []byte) {
	m.Helper()
	if found, err := files.ReadFile(file); err != nil || !bytes.Equal(found, content) {
		m.Errorf("%s has %.20q, %v; want %.20q", file, found, err, content)
	}
}

// stored returns the keys of the replica's files, and their total size.
func (m *machine) stored() (keys []string, total int64) {
	m.must(m.eachKey(m.T.Context(), m.root+name+"/0", func(key string, size int64) {
		keys, total = append(keys, m.root+name+"/0"+key), total+size
	}))
	return keys, total
}

// expireLease has the lease end while its owner, by its own clock, has most of an hour left.
func (m *machine) expireLease() {
	found, err := m.readRecord(m.T.Context(), name)
	m.must(err)
	found.LeaseMs = -10_000
	_, err = m.writeRecord(m.T.Context(), name, found)
	m.must(err)
}

func (m *machine) eventually(what string, holds func() bool) {
	m.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.Fatalf("never %s", what)
		}
	}
}

func random(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.Read(content)
	return content
}

func TestReplicas(t *testing.T) {
	t.Parallel()
	endpoint := buckettest.Start(t).Endpoint
	for title, test := range map[string]func(a, b *machine){
		"a hand-back costs no full upload":             handBack,
		"a deposed owner neither succeeds nor harms":   deposedOwner,
		"compaction bounds the files and loses none":   compaction,
		"a failed restore makes no empty workspace":    failedRestore,
		"a file from outside is adopted, or set aside": outsideFile,
		"a commit that never took effect is made good": tornCommit,
		"a restore gives the file's very pages":        exactRestore,
		"a download that breaks goes on":               brokenDownload,
		"one of two claims wins":                       racingClaims,
	} {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			test(newMachine(t, endpoint), newMachine(t, endpoint))
		})
	}
}

func handBack(a, b *machine) {
	large := random(4 << 20)
	a.must(a.Probe(a.T.Context()))
	a.must(a.take())
	a.must(a.write("large", large))
	a.must(a.Close())
	_, before := a.stored()
	for i, next := range []*machine{a, b, b, a} {
		old, _ := os.Stat(next.path)
		next.must(next.take())
		if now, _ := os.Stat(next.path); os.SameFile(old, now) != (i%2 == 0) {
			a.Errorf("round %d: the local copy is to be used only if it is current", i)
		}
		next.must(next.write(fmt.Sprint(i), []byte("small")))
		next.must(next.Close())
	}
	if _, after := a.stored(); after-before > 1<<20 {
		a.Errorf("the replica grew from %d to %d bytes", before, after)
	}
	files := a.restored()
	a.want(files, "large", large)
	for i := range 4 {
		a.want(files, fmt.Sprint(i), []byte("small"))
	}
}

func deposedOwner(a, b *machine) {
	a.must(a.take())
	a.must(a.write("f", []byte("answered")))
	if _, owned := errors.AsType[*OwnedError](b.take()); !owned {
		b.Fatal("a live lease was taken")
	}
	b.expireLease()
	b.must(b.take())
	b.eventually("cleaned the old prefix", func() bool { keys, _ := b.stored(); return len(keys) == 1 })
	if err := a.write("f", []byte("late")); !errors.Is(err, ErrLost) {
		a.Errorf("the old owner's write gave %v", err)
	}
	a.must(a.Close())
	b.must(b.write("g", nil))
	b.want(b.restored(), "f", []byte("answered"))
	b.must(b.Close())
	a.must(a.take())
	a.want(a.store.FS(), "f", []byte("answered"))
	a.must(a.Close())
}

func compaction(a, b *machine) {
	a.must(a.take())
	for i := range levelLimit + 10 {
		a.must(a.write(fmt.Sprint(i), []byte(fmt.Sprint(i))))
	}
	a.eventually("merged files", func() bool { keys, _ := a.stored(); return len(keys) < levelLimit })
	var last []byte
	for range 24 { // past the limits on the WAL and on waste
		last = random(4 << 20)
		a.must(a.write("churn", last))
	}
	a.eventually("took a snapshot", func() bool { _, size := a.stored(); return size < 90<<20 })
	if wal, err := os.Stat(a.local.wal()); err != nil || wal.Size() > 3*walLimit {
		a.Errorf("the WAL was not folded in: %v", err)
	}
	b.expireLease()
	b.must(b.take())
	b.want(b.store.FS(), "churn", last)
	for i := range levelLimit + 10 {
		b.want(b.store.FS(), fmt.Sprint(i), []byte(fmt.Sprint(i)))
	}
	storetest.Check(b.T, b.store)
	b.must(errors.Join(a.Close(), b.Close()))
}

// tornCommit stands for a worker that is killed with its commit in the WAL, but not in the index.
func tornCommit(a, _ *machine) {
	overwrite := func(path string, content []byte) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		a.must(err)
		_, err = file.Write(content)
		a.must(errors.Join(err, file.Close()))
	}
	a.must(a.take())
	index, err := os.ReadFile(a.path + "-shm")
	a.must(err)
	a.must(a.write("torn", random(1<<20)))
	overwrite(a.path+"-shm", index[:96])
	overwrite(a.path+"-lock", []byte{255}) // an odd version
	a.must(a.write("answered", []byte("kept")))
	files := a.restored()
	a.want(files, "answered", []byte("kept"))
	if _, err := files.Stat("torn"); err == nil {
		a.Error("the replica has the torn commit")
	}
	a.must(a.Close())
}

func failedRestore(a, b *machine) {
	a.must(a.take())
	a.must(a.write("f", []byte("answered")))
	a.must(a.Close())
	keys, _ := a.stored()
	for _, lost := range [][]string{keys[len(keys)-2 : len(keys)-1], keys} { // the latest commit, and then all
		a.must(a.remove(a.T.Context(), lost))
		if err := b.take(); err == nil || errors.Is(err, ErrMissing) || mayExist(b.path) {
			b.Fatalf("taking a damaged replica gave %v", err)
		}
	}
	if err := b.Restore(b.T.Context(), name, b.path); err == nil || mayExist(b.path) {
		b.Errorf("restoring a damaged replica gave %v", err)
	}
}

func exactRestore(a, b *machine) {
	a.must(a.take())
	for i := range 2 * filesAhead {
		a.must(a.write(fmt.Sprint(i%5), random(i*20_000)))
	}
	a.must(a.store.FS().Remove("1"))
	a.must(a.store.GC(a.T.Context())) // the file shrinks
	a.must(a.write("last", random(100_000)))
	a.must(a.Close())
	found, err := b.readRecord(b.T.Context(), name)
	b.must(err)
	b.must(b.fetch(b.T.Context(), name, found, b.path))
	original, originalErr := os.ReadFile(a.path)
	fetched, fetchedErr := os.ReadFile(b.path)
	b.must(errors.Join(originalErr, fetchedErr))
	if !bytes.Equal(original, fetched) {
		b.Errorf("the %d bytes fetched are not the file's %d", len(fetched), len(original))
	}
}

func brokenDownload(a, _ *machine) {
	large := random(4 << 20)
	a.must(a.take())
	a.must(a.write("large", large))
	a.must(a.Close())
	target, err := url.Parse(a.config.Access.Endpoint)
	a.must(err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{} // closing any httptest server closes the default one's connections
	proxy.ModifyResponse = func(response *http.Response) error {
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.LimitReader(response.Body, 300_000), response.Body}
		return nil
	}
	breaking := httptest.NewServer(proxy)
	defer breaking.Close()
	b := newMachine(a.T, breaking.URL)
	b.want(b.restored(), "large", large)
}

func outsideFile(a, b *machine) {
	edit := func(m *machine, content string) {
		store, err := sqlfs.Open(m.path, sqlfs.Options{Create: true})
		m.must(err)
		m.must(errors.Join(store.FS().WriteFile("f", []byte(content), 0o644), store.Close()))
	}
	edit(a, "adopted")
	a.must(a.take())
	a.must(a.Close())
	for _, m := range []*machine{a, b} {
		edit(m, "outside")
		m.must(m.take())
		m.want(m.store.FS(), "f", []byte("adopted"))
		m.must(m.Close())
		kept, _ := filepath.Glob(m.path + ".unreplicated-*")
		if len(kept) != 1 {
			m.Fatalf("kept %q", kept)
		}
		m.want(storetest.Open(m.T, kept[0]).FS(), "f", []byte("outside"))
	}
}

func racingClaims(a, b *machine) {
	for range 5 {
		outcome := make(chan error)
		go func() { outcome <- a.take() }()
		second, first := b.take(), <-outcome
		if _, owned := errors.AsType[*OwnedError](errors.Join(first, second)); !owned || first != nil && second != nil {
			a.Fatalf("the claims gave %v and %v", first, second)
		} else if first == nil {
			a.must(a.Close())
		} else {
			b.must(b.Close())
		}
	}
}

func TestProbeRefusesABucketThatIgnoresConditions(t *testing.T) {
	t.Parallel()
	careless := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer careless.Close()
	if err := newMachine(t, careless.URL).Probe(t.Context()); err == nil || !strings.Contains(err.Error(), "conditional") {
		t.Error(err)
	}
}
