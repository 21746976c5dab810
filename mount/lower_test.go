//go:build linux

package mount_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/mount"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

const (
	secret  = "swordfish-4417"
	project = `printf '.env*\nmodules/\n*.o\n' >.gitignore; echo KEY=` + secret + ` >.env
		mkdir -p src modules/one/lib modules/two; echo main >src/main.c; echo object >src/main.o
		echo one >modules/one/lib/index; echo two >modules/two/index; ln -s one/lib/index modules/link
	`
	listAll     = `find . -path ./.git -prune -o -mindepth 1 -printf '%P\n' | LC_ALL=C sort | xargs`
	wholeList   = ".env .gitignore modules modules/link modules/one modules/one/lib modules/one/lib/index modules/two modules/two/index src src/main.c src/main.o\n"
	trackedList = "[.gitignore src src/main.c]"
)

func TestReadingALowerLayerStoresNothing(t *testing.T) {
	l := newLayered(t, project+"echo unseen >.git/index.o; mkfifo modules/pipe")
	before, err := l.store.FS().Usage()
	must(t, err)
	dir := l.mounted()
	wantText(t, "the files", bash(t, dir, listAll), wholeList)
	wantText(t, "their content", bash(t, dir, "cat .env modules/link src/main.o; chmod 644 .env; cat 0<>.env; : >>.env"),
		"KEY="+secret+"\none\nobject\nKEY="+secret+"\n")
	bash(t, dir, "flock .env true; test ! -e .git/index.o")
	after, err := l.store.FS().Usage()
	must(t, err)
	if after.Inodes != before.Inodes || holdsBytes(t, l.store.Path(), secret) {
		t.Errorf("the workspace went from %d files to %d, or holds the secret", before.Inodes, after.Inodes)
	}
}

func TestRemovingOrOverwritingAHostsFileDoesNotStoreIt(t *testing.T) {
	l := newLayered(t, project+"cp .env .env.local; cp .env modules/two/key")
	logged := l.run("rm .env; echo new >.env.local; mv modules/two modules/.two")
	lines, err := diffOf(t.Context(), l.store, logged.ID)
	must(t, err)
	wantText(t, "the diff", lines, `[.env host - .env.local host "new\n" modules/.two - "" modules/two "" -]`)
	if holdsBytes(t, l.store.Path(), secret) {
		t.Error("the workspace holds the secret")
	}
}

func TestUndoGivesFilesBackToTheHost(t *testing.T) {
	l := newLayered(t, project)
	appended, removed := l.run("echo MORE=1 >>.env"), l.run("rm -r modules src")
	lines, err := diffOf(t.Context(), l.store, appended.ID)
	must(t, err)
	wantText(t, "the diff", lines, `[.env "KEY=`+secret+`\n" "KEY=`+secret+`\nMORE=1\n"]`)
	wantText(t, "the removal", removed.Changes[0], "{/workspace/modules deleted}")

	dir := l.mounted()
	reader, err := os.Open(dir + "/.env")
	must(t, err)
	defer reader.Close()
	wantText(t, "before", names(t, dir), "[.env .git .gitignore]")
	_, err = l.other.UndoPaths(t.Context(), removed.ID, []string{"modules/two/index"}, false)
	must(t, err)
	wantText(t, "after a part", names(t, dir)+names(t, dir+"/modules"), "[.env .git .gitignore modules][link one two]")
	l.undo(removed.ID)
	l.undo(appended.ID)
	content := make([]byte, 100)
	count, _ := reader.ReadAt(content, 0)
	wantText(t, "an open file", string(content[:count]), "KEY="+secret+"\n")
	wantText(t, "after", bash(t, dir, listAll), wholeList)
	wantText(t, "with no layer", storedPaths(t, l.other.FS(), ""), trackedList)

	bash(t, l.host, "echo later >.env")
	eventually(t, "the host's edit", func() bool { return bash(t, dir, "cat .env") == "later\n" })
}

func TestUndoOfALayersChangeMindsLaterOnes(t *testing.T) {
	l := newLayered(t, project)
	first, second := l.run("echo a >modules/one/a"), l.run("echo b >modules/one/b; rm .env src/main.o")
	third := l.run("echo mine >.env")
	l.undo(first.ID)
	_, err := l.other.Undo(t.Context(), second.ID, false)
	if conflict, ok := errors.AsType[*sqlfs.ConflictError](err); !ok || fmt.Sprint(conflict.Paths) != "[/workspace/.env]" {
		t.Fatalf("got %v; want a conflict over .env", err)
	}
	_, err = l.other.Undo(t.Context(), third.ID, true)
	must(t, err)
	dir := l.mounted()
	wantText(t, "after a forced undo", names(t, dir), "[.git .gitignore modules src]")
	l.undo(second.ID)
	wantText(t, "after all", bash(t, dir, listAll), wholeList)
	l.undo(1) // the rows that src has gained are nobody's work
	wantText(t, "with no import", storedPaths(t, l.other.FS(), ""), "[]")
}

func TestOtherViewsSeeOnlyWhatALayerHasStored(t *testing.T) {
	l := newLayered(t, project)
	must(t, l.store.CreateSnapshot(t.Context(), "start"))
	l.run("rm -r modules/two src/main.o; echo more >>modules/one/lib/index; chmod 600 .env")
	var changes []sqlfs.Change
	must(t, l.other.DiffSnapshots(t.Context(), "start", "", func(found sqlfs.Difference) error {
		changes = append(changes, found.Change)
		return nil
	}))
	wantText(t, "since the snapshot", changes, "[{/workspace/.env added} {/workspace/modules/one/lib/index added} "+
		"{/workspace/modules/two deleted} {/workspace/src/main.o deleted}]")

	plain := mountView(t, l.other.FS(), mount.Options{})
	wantText(t, "a plain mount", bash(t, plain, listAll),
		".env .gitignore modules modules/one modules/one/lib modules/one/lib/index src src/main.c\n")
	if size, err := unix.Listxattr(plain+"/.env", nil); size != 0 || err != nil {
		t.Errorf("a copied file has %d bytes of attributes, %v", size, err)
	}
	bash(t, plain, "rm -r modules/one .env; mkdir modules/two; echo mine >src/main.o; rm -r src")
	// What it removed is the host's again, and what it made in a removed directory's place starts empty.
	wantText(t, "the layer", bash(t, l.mounted(), listAll),
		".env .gitignore modules modules/link modules/one modules/one/lib modules/one/lib/index modules/two\n")
}

func TestTheHostsChangesShowThroughALayer(t *testing.T) {
	l := newLayered(t, project)
	dir := l.mounted()
	bash(t, dir, listAll+"; cat .env modules/link src/main.o; test ! -e new.o; echo mine >modules/two/index")
	old, err := os.Open(dir + "/src/main.o")
	must(t, err)
	defer old.Close()
	bash(t, l.host, `echo grown >>.env; echo replaced >src/next; mv src/next src/main.o; echo new >new.o
		ln -sfn two/index modules/link; rm -r modules/one; echo file >modules/one; echo theirs >modules/two/index
		echo 'not ignored' >notes`)
	const want = ".env .gitignore modules modules/link modules/one modules/two modules/two/index new.o src src/main.c src/main.o\n" +
		"KEY=" + secret + "\ngrown\nreplaced\nnew\nmine\nfile\n"
	eventually(t, "the host's changes", func() bool {
		return bash(t, dir, "exec 2>&1; "+listAll+" || true; cat .env src/main.o new.o modules/link modules/one || true") == want
	})
	content := make([]byte, 100)
	count, _ := old.ReadAt(content, 0)
	wantText(t, "a file that was open", string(content[:count]), "object\n")
}

func TestAnImportGoesOnBesideALayersChanges(t *testing.T) {
	l := newLayered(t, project)
	l.run("rm src/main.o modules/two/index")
	l.undo(l.run("rm -r modules").ID)
	bash(t, l.host, "rm -r src; sed -i /modules/d .gitignore; rm modules/two/index")
	l.importAgain(transfer.Options{})
	wantText(t, "stored", storedPaths(t, l.other.FS(), ""),
		"[.gitignore modules modules/link modules/one modules/one/lib modules/one/lib/index modules/two]")
	wantContent(t, l.other.FS().ReadFile, "modules/link", "one\n")
}

func TestALayerFollowsNoSymlinkOnTheHostAndHidesItsOwnWorkspace(t *testing.T) {
	l := newLayered(t, project)
	elsewhere := t.TempDir()
	bash(t, l.host, fmt.Sprintf("echo outside >%[1]q/far.o; rm -r src; ln -s %[1]q src", elsewhere))
	inside := storetest.Open(t, filepath.Join(l.host, "modules", "own.db"))
	must(t, inside.FS().Mkdir("src", 0o755))
	dir, _ := l.serve(inside.FS())
	wantText(t, "in place of a symlink", names(t, dir+"/src"), "[]")
	wantText(t, "beside the workspace", names(t, dir+"/modules"), "[link one two]")
}

func TestAHostsFileIsOneFileThroughMappingsLocksAndRemoval(t *testing.T) {
	l := newLayered(t, project+"cp /bin/echo modules/echo; truncate -s 200000 modules/data")
	untouched, dir := fingerprint(t, l.host), l.mounted()
	wantText(t, "a program", bash(t, dir, "modules/echo ran; chmod 700 modules/echo; modules/echo again"), "ran\nagain\n")
	wantText(t, "a lock, while the file is copied in", bash(t, dir,
		"exec 3<.env; flock 3; echo more >>.env; flock -n .env true || echo held; tail -n 1 <&3"), "held\nmore\n")
	wantText(t, "a file with no name", bash(t, dir,
		"exec 3<src/main.o 4>>src/main.o; rm src/main.o; stat -L -c %h /dev/fd/3; echo more >&4; cat <&3"),
		"0\nobject\nmore\n")
	wantText(t, "a copy", bash(t, dir, "cp modules/two/index copy; cat copy"), "two\n")

	// The process that serves a mount must not map its files.
	bash(t, dir, fmt.Sprintf("PART=map %q modules/data mapped", os.Args[0]))
	real := t.TempDir()
	bash(t, real, fmt.Sprintf("truncate -s 200000 data; PART=map %q data mapped; cmp data %q", os.Args[0], dir+"/modules/data"))
	wantText(t, "the host", fingerprint(t, l.host), untouched)
}

func TestALargeDirectoryOfALayerListsEachNameOnce(t *testing.T) {
	l := newLayered(t, project+"mkdir modules/many; cd modules/many; seq -w 1 2 1999 | xargs touch")
	const script = "cd modules/many; seq -w 1 6 1999 | xargs rm; seq -w 0500 2 1200 | xargs touch; ls -f | LC_ALL=C sort"
	got := bash(t, l.mounted(), script)
	wantText(t, "the names", got, bash(t, l.host, script))
}

func TestAFullWorkspaceRefusesToCopyAHostsFileInAndStillRemovesIt(t *testing.T) {
	l := newLayered(t, project+"head -c 600000 /dev/urandom >large.o")
	must(t, l.store.SetQuota(sqlfs.MinQuota))
	dir := l.mounted()
	if err := os.Chmod(dir+"/large.o", 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v; want ENOSPC", err)
	}
	bash(t, dir, fmt.Sprintf("cmp large.o %q; head -c 600000 /dev/urandom >fill || true; rm -r large.o modules", l.host+"/large.o"))
	wantText(t, "the names", names(t, dir), "[.env .git .gitignore fill src]")
}

func TestForksAndExportsLeaveOutALayersChanges(t *testing.T) {
	l := newLayered(t, project+"echo '*.key' >.git/ignored; printf '[core]\nexcludesFile = %s\n' $PWD/.git/ignored >.git/config; echo asked >named.o")
	l.importAgain(transfer.Options{Include: []string{"named.o"}})
	l.run(`echo more >>.env; echo NEW=` + secret + ` >.env.new; cp .env mine.key; cp .env modules/one/copy; rm modules/link
		mv modules/two vendored; echo edit >>src/main.c; cp .env late; touch .env.example
		printf 'late\n!.env.example\n' >.gitignore`)
	must(t, l.store.CreateSnapshot(t.Context(), "done"))
	for _, snapshot := range []string{"", "done"} {
		path := filepath.Join(t.TempDir(), "fork.db")
		must(t, transfer.Fork(t.Context(), l.other.FS(), path, snapshot))
		if holdsBytes(t, path, secret) {
			t.Error("a fork holds the secret")
		}
		fork := storetest.Open(t, path).FS()
		wantText(t, "a fork", storedPaths(t, fork, ""), "[.env.example .gitignore named.o src src/main.c vendored vendored/index]")
		if root, _, _ := lowlevel.FS.LowerPaths(fork); root != "" {
			t.Error("a fork has a lower layer")
		}
		merged, err := transfer.Merge(t.Context(), l.other.FS(), fork, transfer.Options{DryRun: true})
		must(t, err)
		wantText(t, "its merge", merged.Changes, "[]")
	}
	exported := func(options transfer.Options) string {
		report, err := transfer.Export(t.Context(), l.other.FS(), "/workspace", l.host, options)
		must(t, err)
		var paths []string
		for _, change := range report.Changes {
			paths = append(paths, change.Path)
		}
		return strings.Join(paths, " ")
	}
	wantText(t, "an export by name", exported(transfer.Options{Only: []string{".env.new"}}), ".env.new")
	wantText(t, "an export", exported(transfer.Options{}), ".env.example .gitignore src/main.c vendored vendored/index")
}

func TestAnIgnoredFileThatWasExportedFollowsTheHostAgain(t *testing.T) {
	l := newLayered(t, project)
	l.run("echo KEY= >.env.new")
	_, err := transfer.Export(t.Context(), l.other.FS(), "/workspace", l.host, transfer.Options{Include: []string{".env.new"}})
	must(t, err)
	bash(t, l.host, "echo KEY=filled >.env.new")
	l.importAgain(transfer.Options{})
	wantContent(t, os.ReadFile, l.mounted()+"/.env.new", "KEY=filled\n")
}

func TestDroppingHistoryFreesWhatAnUndoLeftOfALayer(t *testing.T) {
	l := newLayered(t, project)
	l.run("rm modules/two/index")
	before, err := l.store.FS().Usage()
	must(t, err)
	l.undo(l.run("rm -r modules; echo more >>.env").ID)
	must(t, l.store.DropHistory(t.Context()))
	after, err := l.store.FS().Usage()
	must(t, err)
	if after.Inodes != before.Inodes || holdsBytes(t, l.store.Path(), secret) {
		t.Errorf("the workspace went from %d files to %d, or holds the secret", before.Inodes, after.Inodes)
	}
	wantText(t, "the files", bash(t, l.mounted(), listAll), strings.Replace(wholeList, " modules/two/index", "", 1))
}
