// Package buckettest starts a real S3 server, MinIO, on loopback for a test.
package buckettest

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// The server's keys, and the one bucket that it starts with.
const (
	AccessKey = "test-access-key"
	SecretKey = "test-secret-key"
	Bucket    = "test"
)

// Server is a running MinIO.
type Server struct {
	// Endpoint is its URL.
	Endpoint string
	Client   *minio.Client
	Process  *os.Process
}

// Start starts a server, which is killed when the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	storetest.NeedPrograms(t, "minio")
	address := FreeAddress(t)
	server := exec.Command("minio", "server", storetest.MemoryDir(t), "--quiet", "--address", address,
		"--console-address", FreeAddress(t), "--certs-dir", t.TempDir())
	server.Env = []string{
		"MINIO_ROOT_USER=" + AccessKey, "MINIO_ROOT_PASSWORD=" + SecretKey, "HOME=" + t.TempDir(),
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off",
	}
	client, err := minio.New(address, &minio.Options{
		Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), Region: "us-east-1", MaxRetries: 1,
	})
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Kill() // the test may have done so
		_ = server.Wait()
	})
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		err := client.MakeBucket(t.Context(), Bucket, minio.MakeBucketOptions{})
		if err == nil {
			return &Server{Endpoint: "http://" + address, Client: client, Process: server.Process}
		}
		if time.Now().After(deadline) {
			t.Fatalf("MinIO did not start: %v", err)
		}
	}
}

// Put stores an object in the bucket.
func (s *Server) Put(t testing.TB, key string, content []byte) {
	t.Helper()
	_, err := s.Client.PutObject(t.Context(), Bucket, key, bytes.NewReader(content), int64(len(content)),
		minio.PutObjectOptions{DisableContentSha256: true})
	if err != nil {
		t.Error(err)
	}
}

// FreeAddress returns a loopback address that nothing listened on a moment ago.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}
