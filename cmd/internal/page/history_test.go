package page

import (
	"slices"
	"strings"
	"testing"
)

func TestTheSearchLooksInScriptsAndChangedPaths(t *testing.T) {
	f := newFixture(t)
	f.exec("mkdir Source; echo 100% >Source/main.go", "ls", "rm -r S*")
	for query, want := range map[string][]int64{
		"": {3, 2, 1}, "changed=true": {3, 1}, "text=source/MAIN": {3, 1}, "text=ls": {2}, "text=%25": {1}, "text=_": {},
	} {
		if got := read[[]int64](f, "GET log?"+query); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}
}

func TestTheRevisionMovesOnlyWithAChange(t *testing.T) {
	f := newFixture(t)
	revision := func() string { return read[struct{ Revision string }](f, "GET state").Revision }
	first := revision()
	f.want("GET pending", 200, "[]")
	second := revision()
	ok(t, f.local.API.Workspace.FS().WriteFile("outside-any-command", nil, 0o644))
	if third := revision(); first != second || second == third {
		t.Errorf("the revisions are %s, %s and %s", first, second, third)
	}
}

func TestAListOfChangesIsOfFilesAndPutsGitsDataLast(t *testing.T) {
	f := newFixture(t)
	f.exec("mkdir -p old .git/hooks; echo a >old/a", "mv old new; mkdir empty; touch .git/{HEAD,config,hooks/pre-commit}")
	f.want("GET command?id=2", 200, `"files":[{"path":"/workspace/.git/config","kind":"added"},`+
		`{"path":"/workspace/.git/hooks/pre-commit","kind":"added"},{"path":"/workspace/empty","kind":"added"},`+
		`{"path":"/workspace/new/a","kind":"renamed","from":"/workspace/old/a"},`+
		`{"path":"/workspace/.git/HEAD","kind":"added","isGitData":true}]`)
	f.want("GET commands?ids=2,9", 200, `"fileCount":4,"deleted":0`)
}

func TestADiffSaysWhatItsLinesCannot(t *testing.T) {
	for script, want := range map[string]string{
		`printf 'a\r\n\xff\e"' >f`: `"rows":["-a","+a\u000d","+\udcff\u001b\"","\\"]`,
		`printf '\0' >f`:           `"after":{"type":"binary","mode":"644","size":1}`,
		`truncate -s 17M f`:        `"after":{"type":"huge"`,
		`chmod +x f`:               `"mode":"755","size":2},"same":true`,
		`ln -sf /etc/passwd f`:     `"rows":["-a","+/etc/passwd"]`,
		`rm f; mkdir f`:            `"after":{"type":"directory"`,
		`yes | head -n 200005 >>f`: `"unshown":6`,
		`rm f; mkfifo f`:           `"after":{"type":"special"`,
	} {
		f := newFixture(t)
		f.exec("echo a >f")
		f.want("POST snapshot?name=s", 200, "")
		f.exec(script)
		f.want("GET command-diff?id=2&before=/workspace/f&after=/workspace/f", 200, want)
		f.want("GET snapshot-diff?from=s&before=/workspace/f&after=/workspace/f", 200, want)
	}
}

func TestADiffOfALargeFileLeavesOutWhatIsFarFromAChange(t *testing.T) {
	f := newFixture(t)
	f.exec("seq 60000 >f", "sed -i 's/^1000$/x/' f")
	f.want("GET command-diff?id=2&before=/workspace/f&after=/workspace/f", 200,
		`["@996"," 997"," 998"," 999","-1000","+x"," 1001"," 1002"," 1003","@58997"]`)
}

func TestAConflictNamesTheCommandsWhoseChangesStand(t *testing.T) {
	f := newFixture(t)
	f.exec("echo 1 | tee f g", "echo 2 >f", "echo 3 >f", "echo 4 >f2")
	f.want("POST undo?id=3", 200, "")
	ok(t, f.local.API.Workspace.FS().WriteFile("g", nil, 0o644))
	conflicts := read[problem](f, "POST undo?id=1").Conflicts
	if len(conflicts) != 2 || conflicts[0].CommandCount != 1 || conflicts[0].Commands[0].ID != 2 ||
		conflicts[1].Path != "/workspace/g" || conflicts[1].CommandCount != 0 {
		t.Errorf("the conflicts are %+v", conflicts)
	}
}

func TestOnlyGitsBookkeepingIsFoldedAway(t *testing.T) {
	for want, names := range map[bool]string{
		true: "HEAD ORIG_HEAD index packed-refs refs/heads/a/b logs/HEAD modules/lib/index worktrees/w/HEAD " +
			"hooks/update.sample objects/pack/pack-0a.idx objects/0a/" + strings.Repeat("b", 38),
		false: "config config.worktree hooks/update modules/refs/hooks/update modules/refs/config info/exclude " +
			"info/attributes commondir objects/info/alternates objects/run.sh run.sh",
	} {
		for name := range strings.FieldsSeq(names) {
			if isGitData("/workspace/.git/"+name) != want {
				t.Errorf("%s is folded away: %t", name, !want)
			}
		}
	}
	if isGitData("/workspace/.git") {
		t.Error("a .git that points elsewhere is folded away")
	}
}

func TestUnchangedLinesDoNotCrowdOutAChange(t *testing.T) {
	f := newFixture(t)
	f.exec("yes '' | head -n 200005 >f", "echo last >>f")
	f.want("GET command-diff?id=2&before=/workspace/f&after=/workspace/f", 200, `"+last"],"unshown":0`)
}

func TestAnUndoOfOneFileFollowsNoSymlinkToAnother(t *testing.T) {
	f := newFixture(t)
	f.exec("mkdir d e; echo 1 | tee d/f e/f", "echo 2 | tee d/f e/f", "mv d old; ln -s e d")
	f.want("POST undo?id=2&path=/workspace/d/f", 409, "symlink to /workspace/e/f")
	f.want("GET file?path=/workspace/e/f", 200, `[" 2"]`)
}
