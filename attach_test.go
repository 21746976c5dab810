package computerfs_test

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/minio/minio-go/v7"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/buckettest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func accessTo(server *buckettest.Server) computerfs.BucketAccess {
	return computerfs.BucketAccess{
		AccessKeyID: buckettest.AccessKey, SecretAccessKey: buckettest.SecretKey, Endpoint: server.Endpoint,
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(size)}).Read(data)
	return data
}

func TestAttachedBuckets(t *testing.T) {
	t.Parallel()
	server, large := buckettest.Start(t), noise(30<<20)
	server.Put(t, "set/large", large)
	for _, key := range []string{"a.txt", "d/e/f", "empty/", "sp ace+&%20é", "new\nline"} {
		server.Put(t, "set/"+key, []byte(strings.TrimPrefix(key, "empty/")))
	}
	path := filepath.Join(t.TempDir(), "w.db")
	w := openAt(t, path, computerfs.Options{Quota: 1_000_000, Buckets: accessTo(server)})
	ok(t, w.Attach(t.Context(), "s3://test/set", "data"))

	t.Run("shows the keys as files", func(t *testing.T) {
		wantOutput(t, w, `cd data/d; cat e/f ../sp* ../new*; echo; pwd -P
			cd ../..; find data -type d; cp data/a.txt .; cat a.txt`,
			"d/e/fsp ace+&%20énew\nline\n/workspace/data/d\ndata\ndata/d\ndata/d/e\ndata/empty\na.txt")
	})
	t.Run("reads an object larger than the cap", func(t *testing.T) {
		wantOutput(t, w, "sha256sum < data/large; tail -c 5000000 data/large | sha256sum",
			fmt.Sprintf("%x  -\n%x  -\n", sha256.Sum256(large), sha256.Sum256(large[len(large)-5000000:])))
	})
	t.Run("lists every page", func(t *testing.T) {
		parts := storetest.Size(5, 12) // a page has 1,000 keys
		var group sync.WaitGroup
		for part := range parts {
			group.Go(func() {
				for i := range 210 {
					server.Put(t, fmt.Sprint("many/", part, "-", i), nil)
				}
			})
		}
		group.Wait()
		ok(t, w.Attach(t.Context(), "s3://test/many/", "/mnt/many"))
		wantOutput(t, w, "cat /mnt/many/*; ls /mnt/many | wc -l", fmt.Sprintln(parts*210))
	})
	t.Run("refuses every write", func(t *testing.T) {
		for _, script := range []string{
			"echo > data/new", "echo >> data/a.txt", "rm data/a.txt", "mkdir data/x", "rmdir data/empty", "chmod 600 data/a.txt",
			"mv data/a.txt data/b", "touch data/a.txt", "ln -s a data/l", "truncate -s 0 data/a.txt",
			"cp a.txt data", "chmod 700 data",
		} {
			if result := exec(t, w, script); !strings.Contains(result.Stderr, "Read-only file system") {
				t.Errorf("%s: %+v", script, result)
			}
		}
	})
	t.Run("never mixes two versions", func(t *testing.T) {
		server.Put(t, "set/d/changing", large)
		ok(t, w.Refresh(t.Context(), "data"))
		file, err := w.FS().Open("data/d/changing")
		ok(t, err)
		defer file.Close()
		_, err = file.Read(make([]byte, 10))
		ok(t, err)
		server.Put(t, "set/d/changing", noise(30<<20+1))
		if read, err := io.ReadAll(file); !errors.Is(err, syscall.EIO) || !bytes.HasPrefix(large[10:], read) {
			t.Errorf("read %d bytes, %v", len(read), err)
		}
		wantOutput(t, w, "wc -c < data/d/changing", fmt.Sprintln(30<<20+1))
	})
	t.Run("reads a gzip-encoded object as it is stored", func(t *testing.T) {
		stored := exec(t, w, "seq 1000 | gzip").Stdout
		_, err := server.Client.PutObject(t.Context(), buckettest.Bucket, "set/d/encoded", strings.NewReader(stored),
			int64(len(stored)), minio.PutObjectOptions{ContentEncoding: "gzip", DisableContentSha256: true})
		ok(t, err)
		ok(t, w.Refresh(t.Context(), "data"))
		wantOutput(t, w, "cd data/d; stat -c %s encoded; zcat < encoded | tail -n 1; cat encoded; cd ../..",
			fmt.Sprint(len(stored), "\n1000\n", stored))
	})
	t.Run("names an archived object, and asks for it once", func(t *testing.T) {
		proxy := server.NewProxy(t)
		access := accessTo(server)
		access.Endpoint = proxy.Endpoint
		warnings := make(chan string, 10)
		cold := open(t, computerfs.Options{Buckets: access, Warn: func(message string) { warnings <- message }})
		ok(t, cold.Attach(t.Context(), "s3://test/set", "data"))
		isRead := func(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/a.txt") }
		for _, script := range []string{"cat data/a.txt", "cp data/a.txt .", "grep x data/a.txt", "head data/a.txt"} {
			proxy.Inject(isRead, buckettest.Archived("DEEP_ARCHIVE"))
			result := exec(t, cold, script)
			if !strings.Contains(result.Stderr, "s3://test/set/a.txt is archived (DEEP_ARCHIVE)") || len(proxy.Matched()) != 1 {
				t.Errorf("%s: %+v, after %d requests", script, result, len(proxy.Matched()))
			}
		}
		if len(warnings) != 1 {
			t.Errorf("%d warnings", len(warnings))
		}
		wantOutput(t, cold, "cat data/a.txt", "a.txt") // it has been restored
	})
	t.Run("keeps the keys to itself", func(t *testing.T) {
		ok(t, w.Backup(t.Context(), path+".copy"))
		stored, err := os.ReadFile(path + ".copy")
		ok(t, err)
		if bytes.Contains(stored, []byte(buckettest.SecretKey)) ||
			strings.Contains(exec(t, w, "env; set").Stdout, "test-") {
			t.Error("a key shows")
		}
		access := accessTo(server)
		access.Endpoint = ""
		_, err = openAt(t, path, computerfs.Options{Buckets: access}).FS().ReadDir("data")
		if !errors.Is(err, syscall.EACCES) || !strings.Contains(err.Error(), "AWS_ENDPOINT_URL") {
			t.Errorf("with no endpoint named: %v", err)
		}
	})
	t.Run("names the cause at attach", func(t *testing.T) {
		access := accessTo(server)
		access.SecretAccessKey = "wrong-secret"
		refused := open(t, computerfs.Options{Buckets: access})
		if err := refused.Attach(t.Context(), "s3://test", "x"); !errors.Is(err, syscall.EACCES) {
			t.Errorf("with wrong keys: %v", err)
		}
		if err := w.Attach(t.Context(), "s3://absent/x", "x"); err == nil ||
			!strings.Contains(err.Error(), "does not exist") {
			t.Errorf("with no bucket: %v", err)
		}
	})
	t.Run("fails alone when the server dies", func(t *testing.T) {
		ok(t, w.Refresh(t.Context(), "data"))
		ok(t, server.Process.Kill())
		wantOutput(t, w, "cat data/a.txt 2>&1 | grep -c 'cannot be reached'; echo x > b; cat b", "1\nx\n")
		ok(t, w.FS().Detach("data"))
		wantOutput(t, w, "ls", "a.txt\nb\n")
	})
}

func BenchmarkReadingALargeObject(b *testing.B) {
	server := buckettest.Start(b)
	server.Put(b, "large", noise(512<<20))
	w := open(b, computerfs.Options{Buckets: accessTo(server)})
	ok(b, w.Attach(b.Context(), "s3://test", "data"))
	drain := func(reader io.ReadCloser, err error) {
		ok(b, err)
		_, err = io.CopyBuffer(struct{ io.Writer }{io.Discard}, reader, make([]byte, 1<<20))
		ok(b, errors.Join(err, reader.Close()))
	}
	reportRatio(b, "x-minio-go",
		func() { drain(w.FS().Open("data/large")) },
		func() { drain(server.Client.GetObject(b.Context(), "test", "large", minio.GetObjectOptions{})) })
}
