// Package buckettest starts a real S3 server, MinIO, on loopback for a test.
package buckettest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// The server's keys, and the bucket that [Start] makes.
const (
	AccessKey = "test-access-key"
	SecretKey = "test-secret-key"
	Bucket    = "test"
)

// Server is a running MinIO, and a test's bucket in it.
type Server struct {
	// Endpoint is its URL.
	Endpoint string
	Bucket   string
	Client   *minio.Client
	Process  *os.Process
}

// Start starts a server, which is killed when the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	storetest.NeedPrograms(t, "minio")
	server, stop := launch(t, storetest.MemoryDir(t))
	t.Cleanup(stop)
	return server.withBucket(t, Bucket)
}

// launch starts a server that keeps its files in dir, and does not wait for it to answer.
func launch(t testing.TB, dir string) (server Server, stop func()) {
	t.Helper()
	address := freeAddress(t)
	process := exec.Command("minio", "server", filepath.Join(dir, "data"), "--quiet", "--address", address,
		"--console-address", freeAddress(t), "--certs-dir", filepath.Join(dir, "certificates"))
	process.Env = []string{
		"MINIO_ROOT_USER=" + AccessKey, "MINIO_ROOT_PASSWORD=" + SecretKey, "HOME=" + dir,
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off", "GOGC=400",
	}
	client, err := minio.New(address, &minio.Options{
		Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: "us-east-1", MaxRetries: 1,
	})
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	return Server{Endpoint: "http://" + address, Client: client, Process: process.Process}, func() {
		_ = process.Process.Kill() // the test may have done so
		_ = process.Wait()
	}
}

// withBucket makes a bucket as soon as the server answers.
func (s Server) withBucket(t testing.TB, name string) *Server {
	t.Helper()
	s.Bucket = name
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		err := s.Client.MakeBucket(t.Context(), name, minio.MakeBucketOptions{})
		if err == nil {
			return &s
		}
		if time.Now().After(deadline) {
			t.Fatalf("MinIO did not start: %v", err)
		}
	}
}

// Put stores an object in the bucket.
func (s *Server) Put(t testing.TB, key string, content []byte) {
	t.Helper()
	_, err := s.Client.PutObject(t.Context(), s.Bucket, key, bytes.NewReader(content), int64(len(content)),
		minio.PutObjectOptions{DisableContentSha256: true})
	if err != nil {
		t.Error(err)
	}
}

// freeAddress returns a loopback address that nothing listened on a moment ago. Its port is below those
// that the kernel hands out, or another test's listener could get it before MinIO has started.
func freeAddress(t testing.TB) string {
	t.Helper()
	const firstPort, ports, tries = 12000, 20000, 100
	for range tries {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", firstPort+rand.IntN(ports)))
		if err == nil {
			defer listener.Close()
			return listener.Addr().String()
		}
	}
	t.Fatal("no port is free on loopback")
	return ""
}
