package server

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/computerfs/computerfs"
)

func TestAWorkspaceIsMadeFromAnotherOrItsSnapshot(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) { c.Options.Quota = 5_000_000 })
	s.want("PUT template", "", 201, `"quotaBytes":5000000`)
	s.want("PUT template", "", 409, "EEXIST")
	s.want("POST template/exec", scriptBody("echo old > f; head -c 400000 /dev/urandom > large"), 200, "")
	s.want("PUT template/snapshots/s", "", 201, "")
	s.want("PUT template/files/workspace/f", "new", 200, `"path":"/workspace/f"`)
	s.want("PUT a", `{"from": "template", "quota": "2MB"}`, 201, `"quotaBytes":2000000`)
	s.want("PUT b", `{"from": "template", "snapshot": "s", "quota": 3000000}`, 201, `"name":"b"`)
	s.want("POST a/exec", scriptBody("cat f; rm f"), 200, `"stdout":"new"`)
	s.want("GET b/files/workspace/f", "", 200, "old")
	s.want("GET template/files/workspace/f", "", 200, "new")
	s.want("GET b", "", 200, `"quotaBytes":3000000`)

	s.want("PUT c", `{"from": "absent"}`, 404, "absent does not exist")
	s.want("PUT c", `{"from": "c"}`, 404, "c does not exist")
	s.want("PUT c", `{"from": "../template"}`, 400, "name")
	s.want("PUT c", `{"from": "template", "snapshot": "absent"}`, 404, "absent")
	s.want("PUT c", `{"from": ""}`, 400, "cannot be empty")
	s.want("PUT c", `{"snapshot": "s"}`, 400, "from")
	s.want("PUT c", `{"quota": 10}`, 400, "quota")
	s.want("PUT c", `{"from": "template", "quota": "300kB"}`, 400, "more than a quota")
	s.want("GET c", "", 404, "does not exist")
}

func TestOfManyWhoCreateOrDeleteAWorkspaceOneDoes(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	for _, step := range []struct {
		target    string
		won, lost int
	}{{"PUT a", 201, 409}, {"DELETE a", 204, 404}} {
		var winners atomic.Int32
		var group sync.WaitGroup
		for range 6 {
			group.Go(func() {
				status, text := s.call(step.target, "")
				if status == step.won {
					winners.Add(1)
				} else if status != step.lost {
					t.Errorf("%s: %d %s", step.target, status, text)
				}
			})
		}
		group.Wait()
		if winners.Load() != 1 {
			t.Errorf("%s succeeded %d times", step.target, winners.Load())
		}
	}
}

func TestDeletingStopsAllThatRunsAndLeavesNoFile(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.startJob("a", "while :; do echo > f; sleep 0.01; done")
	running, err := s.send(t.Context(), "POST a/exec/stream", strings.NewReader(scriptBody("echo; sleep 1000")))
	if err != nil {
		t.Fatal(err)
	}
	defer running.Body.Close()
	s.want("DELETE a", "", 204, "")
	if events, _ := io.ReadAll(running.Body); !strings.Contains(string(events), `being deleted","status":410`) {
		t.Errorf("the script ended with %s", events)
	}
	if left, _ := os.ReadDir(s.dir); len(left) != 0 {
		t.Error(left)
	}
	s.want("DELETE a", "", 404, "does not exist")
	s.want("POST a/exec", scriptBody("ls"), 200, `{"id":1,"stdout":""`)
}

func TestAWorkspaceThatAnotherProcessHasOpenIsNotDeleted(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("PUT a/files/workspace/f", "kept", 200, "")
	other, err := computerfs.Open(filepath.Join(s.dir, "a.db"), nil)
	if err != nil {
		t.Fatal(err)
	}
	s.want("DELETE a", "", 409, "EBUSY")
	s.want("GET a/files/workspace/f", "", 200, "kept")
	if err := other.Close(); err != nil {
		t.Fatal(err)
	}
	s.want("DELETE a", "", 204, "")
}

func TestADirectoryIsNoWorkspaceToDelete(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	kept := filepath.Join(s.dir, "a.db", "kept")
	if err := os.MkdirAll(kept, 0o700); err != nil {
		t.Fatal(err)
	}
	s.want("DELETE a", "", 404, "does not exist")
	if _, err := os.Stat(kept); err != nil {
		t.Error(err)
	}
}

func TestOnlyTheOperatorIsToldWhereAWorkspaceIsKept(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("PUT a", "", 201, `/a.db"`)
	var minted struct{ Token string }
	_, text := s.call("POST a/tokens", `{"access": "write"}`)
	if err := json.Unmarshal([]byte(text), &minted); err != nil {
		t.Fatal(err)
	}
	s.token = minted.Token
	s.want("GET a", "", 200, `"path":"a.db"`)
}

func TestAStageThatAKilledServerLeftIsRemoved(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	inUse, err := newStage(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer inUse.remove()
	abandoned, _ := newStage(dir)
	_ = abandoned.dir.Close()
	start(t, func(c *Config) { c.Dir = dir })
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); !slices.Equal(left, []string{inUse.dir.Name()}) {
		t.Error(left)
	}
}

func TestListingGoesPageByPageInTheOrderOfNames(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("GET /v1/workspaces", "", 200, `{"workspaces":[]}`)
	names := []string{"B", "a", "a-1", "a.db", "a0", "b"}
	for _, name := range append(names, ".hidden") {
		if err := os.WriteFile(filepath.Join(s.dir, name+".db"), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for prefix, want := range map[string]string{"": "[[B a] [a-1 a.db] [a0 b]]", "a": "[[a a-1] [a.db a0]]", "c": "[[]]"} {
		var pages [][]string
		for found := (page{}); pages == nil || found.Next != ""; {
			_, text := s.call("GET /v1/workspaces?limit=2&prefix="+prefix+"&after="+found.Next, "")
			found = page{}
			if err := json.Unmarshal([]byte(text), &found); err != nil {
				t.Fatal(err)
			}
			names = nil
			for _, each := range found.Workspaces {
				names = append(names, each.Name)
			}
			pages = append(pages, names)
		}
		if fmt.Sprint(pages) != want {
			t.Errorf("%q: got %v, want %s", prefix, pages, want)
		}
	}
	s.want("GET /v1/workspaces?limit=1001", "", 400, "at most")
	s.want("GET /v1/workspaces?prefix=a/", "", 400, "name")
}

func TestOneWorkspaceCannotTakeEveryPlace(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *Config) { c.MaxRunning = 4 })
	s.startJob("a", "sleep 1000")
	s.want("POST a/jobs", scriptBody(":"), 429, "1 in this workspace")
	running, err := s.send(t.Context(), "POST a/exec/stream", strings.NewReader(scriptBody("echo; sleep 1000")))
	if err != nil {
		t.Fatal(err)
	}
	defer running.Body.Close()
	s.want("POST a/exec", scriptBody(":"), 429, "2 running scripts in this workspace")
	s.want("POST a/mcp", toolCall("bash", `{"command": ":"}`), 200, "2 running scripts in this workspace")
	s.want("GET a/archive/workspace", "", 429, "in this workspace")
	s.want("POST b/exec", scriptBody("exit 1"), 200, "")

	for _, line := range []string{
		"computerfsd_scripts_running 1", "computerfsd_jobs_running 1", "computerfsd_jobs_total 1",
		"computerfsd_workspaces_open 2", "computerfsd_dir_workspaces 2", "computerfsd_machines_running 0",
		`computerfsd_scripts_total{backend="shell",outcome="failure"} 1`,
		`computerfsd_requests_total{method="POST",route="/v1/workspaces/{name}/exec",status="429"} 1`,
	} {
		s.want("GET /metrics", "", 200, "\n"+line+"\n")
	}
}
