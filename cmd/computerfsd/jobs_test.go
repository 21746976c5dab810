package main

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// startJob returns the job's path.
func (p *process) startJob(name, script string) string {
	p.Helper()
	started := p.call("POST "+name+"/jobs", scriptBody(script))
	if started.ID == 0 {
		p.Fatalf("no job started: %s", started.text)
	}
	return fmt.Sprintf("%s/jobs/%d", name, started.ID)
}

func TestSIGTERMLetsAJobFinishAndKillsOneThatOutlastsTheDrain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := start(t, nil, "--dir", dir, "--drain", "8s")
	short := p.startJob("short", "until [ -e go ]; do sleep 0.01; done; echo done > f")
	endless := p.startJob("endless", "sleep 1000")
	p.signal(syscall.SIGTERM)
	storetest.Eventually(t, "the listener close", func() bool { return p.call("GET short/jobs", "").status == 0 })
	if err := storetest.Open(t, filepath.Join(dir, "short.db")).FS().WriteFile("go", nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := p.command.Wait(); err != nil {
		t.Error(err)
	}
	p = start(t, nil, "--dir", dir)
	p.want(p.call("GET "+short, ""), 200, `"state":"finished","exitCode":0`)
	p.want(p.call("GET "+endless, ""), 200, `"state":"finished","exitCode":137`)
}

func TestAJobIsReachedThroughAnyServerAndShowsAsKilledAfterATakeover(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	owner := c.start("--lease", "3s", "--idle", "10ms")
	other := c.start("--lease", "3s")
	job := owner.startJob("a", `read -r line; echo "$line"; sleep 0.3; echo unasked > f; sleep 1000`)
	other.want(other.call("POST a/exec", `{"script": "cd /tmp", "session": "s"}`), 200, `"exitCode":0`)
	other.want(other.call("GET a/jobs", ""), 200, `"state":"running"`)
	followed, err := other.send(t.Context(), "GET "+job+"/output?follow=true", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer followed.Body.Close()
	other.want(other.call("POST "+job+"/input", "hi\n"), 200, "")
	if line, err := bufio.NewReader(followed.Body).ReadString('\n'); line != "hi\n" {
		t.Fatalf("followed %q, %v", line, err)
	}
	storetest.Eventually(t, "the upload", func() bool {
		text, _ := c.restore("a").ReadFile("f")
		return string(text) == "unasked\n"
	})
	owner.kill()
	if _, err := io.ReadAll(followed.Body); err == nil {
		t.Error("the output ended as if the job had")
	}
	other.want(other.call("GET "+job, ""), 200, `"state":"killed","exitCode":null`)
	other.want(other.call("POST a/exec", `{"script": "cat f", "session": "s"}`), 200, `"sessionLost":true`)
	other.want(other.call("POST a/undo", `{"id": 1}`), 200, `"path":"/workspace/f","kind":"deleted"`)
}
