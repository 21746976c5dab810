package main

import (
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// socketAddress is short, as a socket's path must be.
func socketAddress(t *testing.T) string {
	dir, err := os.MkdirTemp("", "socket")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return "unix:" + filepath.Join(dir, "s")
}

func TestAUnixSocketServesAndOutlivesAKill(t *testing.T) {
	t.Parallel()
	address, dir := socketAddress(t), t.TempDir()
	first := start(t, nil, "--listen", address, "--dir", dir)
	first.wantOutput("a", "echo hi | tee f", "hi\n")
	if output, err := program(t, nil, "--listen", address, "--dir", dir).CombinedOutput(); err == nil ||
		!strings.Contains(string(output), "in use") {
		t.Errorf("a second server gave %q, %v", output, err)
	}
	first.kill()
	start(t, nil, "--listen", address, "--dir", dir).wantOutput("a", "cat f", "hi\n")
}

func TestAKillDuringAnUploadLeavesNothingOfIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := start(t, nil, "--dir", dir)
	p.wantOutput("a", "echo old > f", "")
	body, sender := io.Pipe()
	defer sender.Close()
	go func() { _, _ = p.send(t.Context(), "PUT a/files/workspace/f", body) }() // it is never answered
	if _, err := io.CopyN(sender, rand.Reader, 24<<20); err != nil {
		t.Fatal(err)
	}
	p.kill()
	start(t, nil, "--dir", dir).wantOutput("a", "ls -A; cat f", "f\nold\n")
}

func TestSIGTERMLetsRequestsFinishAndLeavesOneFileEach(t *testing.T) {
	t.Parallel()
	p := start(t, nil, "--drain", "8s")
	p.wantOutput("idle", "echo > f", "")
	short := p.stream("short", "echo; sleep 0.5; echo done > f")
	endless := p.stream("endless", "echo done > f; echo; sleep 1000")
	if err := p.command.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	p.want(rest(short), 200, `"exitCode":0`)
	p.want(rest(endless), 200, `"error"`)
	if err := p.command.Wait(); err != nil {
		t.Error(err)
	}
	if entries, _ := os.ReadDir(p.dir); len(entries) != 3 {
		t.Errorf("left %v", entries)
	}
	for _, name := range []string{"short.db", "endless.db"} {
		if text, err := storetest.Open(t, filepath.Join(p.dir, name)).FS().ReadFile("f"); string(text) != "done\n" {
			t.Errorf("%s has %q, %v", name, text, err)
		}
	}
}

func TestARunawayScriptLeavesTheServerAnswering(t *testing.T) {
	t.Parallel()
	p := start(t, nil, "--max-memory", "64MiB", "--quota", "5MB")
	p.stream("a", "echo; while :; do sleep 0.001; done")
	for _, script := range []string{
		"while :; do :; done", "x=a; while :; do x=$x$x; done", "f() { f; }; f", "f() { f | f & }; f; sleep 9",
		"yes", "yes | cat -n > f",
	} {
		got := p.call("POST a/exec", strings.Replace(scriptBody(script), "{", `{"timeoutMs": 500, `, 1))
		if got.status != 200 || got.ExitCode == 0 {
			t.Errorf("%s: got %d %.300s", script, got.status, got.text)
		}
		p.wantOutput("a", "rm -f f; echo hi", "hi\n")
	}
}

func TestBadFlagsAreNamed(t *testing.T) {
	t.Parallel()
	keys := []string{"AWS_ACCESS_KEY_ID=a", "AWS_SECRET_ACCESS_KEY=b"}
	const replica = "--endpoint http://127.0.0.1:0 --replica "
	for _, row := range []struct {
		env        []string
		args, want string
	}{
		{[]string{"COMPUTERFS_TOKEN="}, "", "COMPUTERFS_TOKEN is not set"},
		{nil, "--quota 5", "give a unit"},
		{nil, "--max-running 0", "1 or more"},
		{nil, "--listen http://127.0.0.1:0", "HOST:PORT"},
		{nil, "--dri", "computerfsd --help"},
		{nil, "--backend docker", "choose shell or linux"},
		{nil, "--max-cpus 1", "need --backend linux"},
		{nil, "--rootfs image", "needs --backend linux"},
		{nil, "--ro-bind tools", "needs --backend linux"},
		{nil, "--preview-listen 127.0.0.1:0", "needs --backend linux"},
		{nil, "--preview-url https://*.a.test", "needs --preview-listen"},
		{nil, "--max-dir 1GB", "needs --replica"},
		{nil, "--max-running 2 --max-running-each 3", "cannot exceed --max-running (2)"},
		{nil, "--tls-cert a.pem", "must be used together"},
		{nil, "--tls-cert a.pem --tls-key b.pem", "a.pem: no such file"},
		{nil, "--async", "need --replica"},
		{nil, replica + "s3://bucket", "AWS_ACCESS_KEY_ID"},
		{keys, replica + "bucket", "s3://BUCKET/PREFIX"},
		{keys, replica + "s3://bucket --lease 1ms", "--lease"},
		{keys, replica + "s3://bucket --advertise nowhere", "--advertise"},
		{keys, replica + "s3://bucket", "cannot write to s3://bucket"},
	} {
		args := append([]string{"--dir", t.TempDir(), "--listen", "127.0.0.1:0"}, strings.Fields(row.args)...)
		if output, err := program(t, row.env, args...).CombinedOutput(); err == nil || !strings.Contains(string(output), row.want) {
			t.Errorf("%s: got %q, %v", row.args, output, err)
		}
	}
}
