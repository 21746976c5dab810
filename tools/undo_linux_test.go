package tools_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/tools"
)

// killWorkerOnce kills this process's only child, once a file exists.
func killWorkerOnce(t *testing.T, workspace *computerfs.Workspace, name string) {
	for t.Context().Err() == nil {
		if _, err := workspace.FS().Stat(name); err == nil {
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	var children []string
	for _, list := range must(filepath.Glob("/proc/self/task/*/children")) {
		content, _ := os.ReadFile(list) // its thread may have ended
		children = append(children, strings.Fields(string(content))...)
	}
	if len(children) != 1 {
		t.Errorf("the children are %v", children)
		return
	}
	must(0, syscall.Kill(must(strconv.Atoi(children[0])), syscall.SIGKILL))
}

func TestUndoDoesNotSilentlyPassOverACallThatWasKilled(t *testing.T) {
	workers := computerfs.NewPool(1)
	t.Cleanup(workers.Close)
	workspace := open(t, &computerfs.Options{Workers: workers})
	c := connectTo(t, workspace, tools.Options{})
	c.want("write", `{"path": "a", "content": "1"}`, "…(id 1, for undo).")
	go killWorkerOnce(t, workspace, "started")
	c.want("bash", `{"command": "touch started; sleep 30"}`, "!…[Which files changed is not known.]\n")
	c.want("undo", `{}`, `!nothing was undone…id 2: "touch started; sleep 30"`)
	c.want("undo", `{"id": 2}`, "Undid 2.…")
	c.want("undo", `{}`, "Undid 1.…")
}

func TestAJobWhoseWorkerDiedSaysSoAndIsUndone(t *testing.T) {
	workers := computerfs.NewPool(1)
	t.Cleanup(workers.Close)
	workspace := open(t, &computerfs.Options{Workers: workers})
	c := connectTo(t, workspace, tools.Options{})
	c.want("bash", `{"command": "touch started; echo saved; sleep 600", "background": true}`, "[Started job 1. …")
	c.want("job", `{"id": 1, "wait": 50}`, "saved\n…")
	killWorkerOnce(t, workspace, "started")
	c.want("job", `{"id": 1, "wait": 50}`, "…[Job 1 has ended: the worker process died…")
	if state := must(workspace.FindJob(1)).Status().State; state != sqlfs.Killed {
		t.Error(state)
	}
	c.want("undo", `{}`, "Undid 1.…deleted /workspace/started]\n")
}
