package transfer_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// party is one side of a transfer: a checkout on the host, or /workspace/app in a workspace.
type party struct {
	t    *testing.T
	name string
	// dir is set for the host, and workspace otherwise.
	dir       string
	workspace *computerfs.Workspace
}

func hostParty(t *testing.T, dir string) *party {
	storetest.NeedPrograms(t, "git", "bash")
	return &party{t: t, name: "host", dir: dir}
}

func workspaceParty(t *testing.T, file string) *party {
	workspace, err := computerfs.Open(file, nil)
	ok(t, err)
	t.Cleanup(func() {
		storetest.Check(t, workspace)
		ok(t, workspace.Close())
	})
	return &party{t: t, name: filepath.Base(file), workspace: workspace}
}

// run runs a script that must succeed. For a workspace it also returns the command's id.
func (p *party) run(script string) (output string, id int64) {
	p.t.Helper()
	script = "set -e; export GIT_{AUTHOR,COMMITTER}_{NAME=someone,EMAIL=someone@example.com}; " + script
	if p.workspace != nil {
		result, err := p.workspace.Exec(p.t.Context(), computerfs.Request{Script: "cd app; " + script})
		if err != nil || result.ExitCode != 0 {
			p.t.Fatalf("%s: %s: %v\n%s%s", p.name, script, err, result.Stdout, result.Stderr)
		}
		return result.Stdout, result.ID
	}
	cmd := exec.Command("bash", "-c", "umask 022; "+script)
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1", "LC_ALL=C")
	printed, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("host: %s: %v\n%s", script, err, printed)
	}
	return string(printed), 0
}

func (p *party) output(script string) string {
	p.t.Helper()
	output, _ := p.run(script)
	return output
}

// contents is a checkout's files.
type contents struct {
	// listing has every line and every mode, in order.
	listing string
	paths   []string
	// edits gives the file that holds each edit's mark.
	edits map[string]string
}

var editMark = regexp.MustCompile(`(?m)^\./(\S+):slot\d (edit\d+)$`)

func (p *party) contents() contents {
	p.t.Helper()
	lines := strings.Split(p.output(
		`find . -name .git -prune -o -type f -printf 'mode %m %P\n'; grep -r --exclude-dir=.git '' . || true`), "\n")
	slices.Sort(lines)
	found := contents{listing: strings.Join(lines, "\n"), edits: map[string]string{}}
	for _, line := range lines {
		if strings.HasPrefix(line, "mode ") {
			found.paths = append(found.paths, strings.Fields(line)[2])
		}
	}
	for _, match := range editMark.FindAllStringSubmatch(found.listing, -1) {
		found.edits[match[2]] = match[1]
	}
	return found
}
