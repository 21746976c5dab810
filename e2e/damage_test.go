package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"zombiezen.com/go/sqlite"
	"zombiezen.com/go/sqlite/sqlitex"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/sqlfs"
)

const pageSize = 8192

// sample is a workspace whose tables of files each take several pages, with history and a snapshot.
type sample struct {
	file  string
	image []byte
	// files is the tree of "/".
	files tree
}

func newSample(t *testing.T) *sample {
	w := newWorkspace(t)
	w.exec(`long=$(printf %060d 0)
		seq 3000 > shared; seq 30000 > large; echo old > changed; seq 2 2000 > removed
		for d in {1..4}; do
			mkdir -p $d/below; cp shared $d/below/copy; ln -s ../large $d/link
			for f in {1..60}; do echo $d $f > $d/$f-$long; done
		done
		ln large 4/hard; mkdir empty; echo root > /top; seq 500 > /tmp/log; echo more >> /tmp/log
		seq 600 > sparse; truncate -s 300000 sparse; seq 700 >> sparse; truncate -s 500000 sparse`)
	w.run("snapshot", "create", "early")
	w.exec("echo new > changed; rm removed")
	copied := filepath.Join(t.TempDir(), "copy")
	w.run("export", "/", copied)
	image, err := os.ReadFile(w.file)
	must(t, err)
	return &sample{file: w.file, image: image, files: hostTree(t, copied)}
}

// query runs SQL on a closed workspace, and returns the text of its rows.
func query(t *testing.T, file, sql string) (rows [][]string) {
	t.Helper()
	conn, err := sqlite.OpenConn(file, sqlite.OpenReadWrite)
	must(t, err)
	defer conn.Close()
	must(t, sqlitex.ExecuteTransient(conn, sql, &sqlitex.ExecOptions{ResultFunc: func(row *sqlite.Stmt) error {
		var columns []string
		for column := range row.ColumnCount() {
			columns = append(columns, row.ColumnText(column))
		}
		rows = append(rows, columns)
		return nil
	}}))
	return rows
}

// page is what SQLite keeps in one.
type page struct {
	number, rows int
	table, kind  string
}

func (s *sample) pages(t *testing.T) []page {
	pages := make([]page, len(s.image)/pageSize)
	for _, row := range query(t, s.file, "SELECT pageno, ncell, name, pagetype FROM dbstat") {
		var found page
		_, err := fmt.Sscan(strings.Join(row, " "), &found.number, &found.rows, &found.table, &found.kind)
		must(t, err)
		pages[found.number-1] = found
	}
	for index := range pages {
		pages[index].number = index + 1
	}
	return pages
}

func (s *sample) leaves(t *testing.T, table string) []page {
	return slices.DeleteFunc(s.pages(t), func(p page) bool { return p.table != table || p.kind != "leaf" })
}

// overwritten returns the workspace's bytes with other ones in some pages.
func (s *sample) overwritten(filler []byte, pages ...page) []byte {
	image := bytes.Clone(s.image)
	for _, p := range pages {
		copy(image[(p.number-1)*pageSize:], filler)
	}
	return image
}

// damagedWorkspace is not checked when the test ends.
func damagedWorkspace(t *testing.T, image []byte) *workspace {
	w := &workspace{t: t, file: filepath.Join(storetest.MemoryDir(t), "work space.db")}
	must(t, os.WriteFile(w.file, image, 0o600))
	return w
}

// outcome runs a command that may succeed or fail, but not crash or hang.
func (w *workspace) outcome(args ...string) (printed string, failed bool) {
	w.t.Helper()
	return outcomeOf(w.t, w.command(args...))
}

func outcomeOf(t testing.TB, cmd *exec.Cmd) (printed string, failed bool) {
	t.Helper()
	both, err := cmd.CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		t.Fatalf("%q: %v\n%.3000s", cmd.Args[1:], err, both)
	}
	return string(both), err != nil
}

var (
	exportLoss = regexp.MustCompile(`(?m)^computerfs: (/[^:\n]*): (.*)$`)
	checkLoss  = regexp.MustCompile(`(?m)^  (/[^:\n]*): (.*)$`)
)

// lossesIn returns the reasons by path.
func lossesIn(printed string, line *regexp.Regexp) map[string]string {
	losses := map[string]string{}
	for _, match := range line.FindAllStringSubmatch(printed, -1) {
		losses[match[1]] += match[2]
	}
	return losses
}

// covers reports whether a path is listed, or lies in a directory that is listed as more than
// having lost its mode.
func covers(losses map[string]string, name string) bool {
	for above := name; above != "/"; {
		above = path.Dir(above)
		if reason := losses[above]; reason != "" && reason != "the directory's mode and times are lost" {
			return true
		}
	}
	return losses[name] != ""
}

// rescue exports and checks a damaged copy of the sample, holds both to all that they promise
// whatever the damage, and returns the losses.
func (s *sample) rescue(t *testing.T, w *workspace) map[string]string {
	t.Helper()
	target := storetest.MemoryDir(t)
	exported, exportFailed := w.outcome("export", "/", target)
	losses := lossesIn(exported, exportLoss)
	if exportFailed != (len(losses) > 0) {
		t.Fatalf("export's status does not match its list:\n%.3000s", exported)
	}
	saved := hostTree(t, target)
	for _, name := range saved.differences(s.files) {
		got, exists := saved[name]
		if exists && !(got.mode.IsDir() && s.files[name].mode.IsDir() && losses["/"+name] != "") {
			t.Fatalf("%s is saved as %v, want %v", name, got, s.files[name])
		}
		if !covers(losses, "/"+name) {
			t.Fatalf("%s is missing, and not listed:\n%.3000s", name, exported)
		}
	}
	for name := range losses {
		if got, exists := saved[name[1:]]; exists && !got.mode.IsDir() {
			t.Fatalf("%s is both saved and listed", name)
		}
	}
	checked, checkFailed := w.outcome("check")
	if !maps.Equal(lossesIn(checked, checkLoss), losses) || exportFailed && !checkFailed {
		t.Fatalf("check and export disagree:\n%.3000s\n%.3000s", checked, exported)
	}
	s.wantReadableFilesSaved(t, w, saved)
	return losses
}

func (s *sample) wantReadableFilesSaved(t *testing.T, w *workspace, saved tree) {
	t.Helper()
	store, err := sqlfs.Open(w.file, sqlfs.Options{})
	must(t, err)
	defer store.Close()
	for name, want := range s.files {
		if saved[name] == want || !want.mode.IsRegular() {
			continue
		}
		if content, err := store.FS().ReadFile("/" + name); err == nil && string(content) == want.content {
			t.Fatalf("%s can be read, and is not saved", name)
		}
	}
}

func TestABadPageCostsOnlyWhatIsOnIt(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	seen := map[string]int{}
	// The first page has the header and the schema, without which nothing opens.
	for _, bad := range s.pages(t)[1:] {
		// Of the pages that are alike, the first and every fourth are tried. The long runs try them all.
		alike := bad.table + " " + bad.kind
		seen[alike]++
		if seen[alike]%4 != 1 && !storetest.IsLong() {
			continue
		}
		fillers := map[string][]byte{
			"zeros":   make([]byte, pageSize),
			"garbage": noiseOf(fmt.Sprint(*seed, " ", bad.number), pageSize),
		}
		for name, filler := range fillers {
			t.Run(fmt.Sprint(name, " in ", bad.number, " ", bad.table), func(t *testing.T) {
				t.Parallel()
				losses := s.rescue(t, damagedWorkspace(t, s.overwritten(filler, bad)))
				const secondNames = 1
				switch {
				case bad.table == "inodes" && bad.kind == "leaf" && len(losses) > bad.rows+secondNames:
					t.Errorf("%d paths are lost to a page of %d inodes", len(losses), bad.rows)
				case !slices.Contains([]string{"inodes", "extents", "contents"}, bad.table) && len(losses) > 0:
					t.Errorf("no file needs this page, but these are lost: %q", losses)
				}
			})
		}
	}
}

func TestAWorkspaceThatIsCutShortIsSavedAsFarAsItGoes(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	step := (pageSize + pageSize/2 - 50) * storetest.Size(3, 1)
	for length := len(s.image) - 100; length > pageSize; length -= step {
		t.Run(fmt.Sprint(length), func(t *testing.T) {
			t.Parallel()
			s.rescue(t, damagedWorkspace(t, s.image[:length]))
		})
	}
}

func TestABackupOnAReadOnlyDiskIsCheckedAndSaved(t *testing.T) {
	t.Parallel()
	storetest.NeedFUSE(t)
	s := newSample(t)
	disk, dir := newWorkspace(t), t.TempDir()
	disk.run("import", s.file, "sound.db")
	disk.run("import", s.spoil(t, "\n29999\n").file, "damaged.db")
	t.Cleanup(func() { removeMountsBelow(dir) })
	disk.run("mount", "--daemon", "--read-only", dir)
	defer func() { output(t, program(t, binary, "unmount", dir)) }()
	for name, want := range map[string]int{"sound.db": 0, "damaged.db": 2} {
		if losses := s.rescue(t, &workspace{t: t, file: filepath.Join(dir, name)}); len(losses) != want {
			t.Errorf("%s: lost %q", name, losses)
		}
	}
}

func TestADirectoryIsListedWhenBothCopiesOfItsNamesAreDamaged(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	for _, table := range s.leaves(t, "entries") {
		for _, index := range s.leaves(t, "entries_by_inode") {
			w := damagedWorkspace(t, s.overwritten(make([]byte, pageSize), table, index))
			if len(s.rescue(t, w)) == 0 {
				t.Errorf("pages %d and %d: no directory is in doubt", table.number, index.number)
			}
		}
	}
}

func TestAFlippedBitInARowNeverChangesWhatIsSaved(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	for _, table := range []string{"inodes", "entries", "entries_by_inode", "extents", "chunks"} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			// Rows fill a page from its end.
			end := s.leaves(t, table)[0].number * pageSize
			flips := storetest.Size(6, 60)
			for random := range slices.Chunk(noiseOf(fmt.Sprint(*seed, table), 2*flips), 2) {
				image := bytes.Clone(s.image)
				image[end-1-int(random[0])] ^= 1 << (random[1] % 8)
				s.rescue(t, damagedWorkspace(t, image))
			}
		})
	}
}

func TestAnEntryThatDropsOutOfItsPageIsFoundInTheIndex(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	const rowCountOffset = 4
	image := bytes.Clone(s.image)
	image[(s.leaves(t, "entries")[0].number-1)*pageSize+rowCountOffset]--
	if losses := s.rescue(t, damagedWorkspace(t, image)); len(losses) > 0 {
		t.Error(losses)
	}
}

func TestAHiddenEntryIsNoDeletion(t *testing.T) {
	t.Parallel()
	w, target := newWorkspace(t), t.TempDir()
	w.run("init")
	w.run("export", ".", target)
	w.exec("mkdir d; echo b > d/b") // its entry is the table's last
	w.run("export", ".", target)
	w.exec("echo a > d/a")
	image, err := os.ReadFile(w.file)
	must(t, err)
	const rowCountOffset = 4
	image[((&sample{file: w.file, image: image}).leaves(t, "entries")[0].number-1)*pageSize+rowCountOffset]--
	damagedWorkspace(t, image).run("export", ".", target)
	wantTree(t, "the host's files", hostTree(t, target+"/d"), tree{"a": {0o644, "a\n"}, "b": {0o644, "b\n"}})
}

func TestADamagedRowCostsJustItsPaths(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	inode := func(name string) string { return "(SELECT inode FROM files WHERE path = '/workspace/" + name + "')" }
	for sql, want := range map[string]string{
		"DELETE FROM extents WHERE position = 1 AND inode = " + inode("large"):          "4/hard large",
		"DELETE FROM extents WHERE position = 4 AND inode = " + inode("sparse"):         "sparse",
		"UPDATE extents SET chunk = 1 WHERE position = 0 AND inode = " + inode("large"): "4/hard large",
		"UPDATE extents SET position = x'' WHERE inode = " + inode("shared"):            "shared",
		"UPDATE inodes SET size = 2 WHERE id = " + inode("changed"):                     "changed",
		"UPDATE inodes SET data = 'other' WHERE id = " + inode("1/link"):                "1/link",
		"UPDATE entries SET inode = inode + 1 WHERE name = 'changed'":                   "changed",
		"DELETE FROM inodes WHERE id IN (1, 2, " + inode("3") + ")":                     "/ /workspace 3",
		"DELETE FROM inodes WHERE id = " + inode("empty"):                               "empty",
		"DELETE FROM contents WHERE id = (SELECT chunk FROM extents WHERE inode = " + inode("shared") + ")": "1/below/copy " +
			"2/below/copy 3/below/copy 4/below/copy shared",
	} {
		w := damagedWorkspace(t, s.image)
		query(t, w.file, sql)
		got := strings.Join(slices.Sorted(maps.Keys(s.rescue(t, w))), " ")
		if strings.ReplaceAll(got, "/workspace/", "") != want {
			t.Errorf("%s: lost %s, want %s", sql, got, want)
		}
	}
}

func TestAPathIsExportedThoughTheDirectoriesAboveItAreLost(t *testing.T) {
	t.Parallel()
	w := damagedWorkspace(t, newSample(t).image)
	query(t, w.file, "DELETE FROM inodes WHERE id IN (1, 2)")
	for _, source := range []string{"/workspace/1/below", "1/below/", "./1/below"} {
		target := t.TempDir()
		w.run("export", source, target)
		wantTree(t, source, hostTree(t, target), tree{"copy": {0o644, sequence(1, 3000)}})
	}
	if printed, failed := w.outcome("export", "absent", t.TempDir()); !failed {
		t.Errorf("a missing path is exported: %s", printed)
	}
}

// spoil changes the stored bytes of whatever file holds the text.
func (s *sample) spoil(t *testing.T, text string) *workspace {
	if !bytes.Contains(s.image, []byte(text)) {
		t.Fatalf("no file holds %q", text)
	}
	return damagedWorkspace(t, bytes.ReplaceAll(s.image, []byte(text), []byte("X"+text[1:])))
}

func TestADamagedFileLeavesTheHostsCopyAlone(t *testing.T) {
	t.Parallel()
	w := newSample(t).spoil(t, "\n29999\n")
	target := filepath.Join(t.TempDir(), "target")
	good := tree{"large": {0o600, "good"}, "4": {mode: fs.ModeDir | 0o755}, "4/hard": {0o600, "good too"}}
	good.plant(t, target)
	for _, args := range [][]string{{".", target}, {"large", target + "/large"}} {
		printed, failed := w.outcome("export", "--force", args[0], args[1])
		if !failed || !strings.Contains(printed, "large: chunk") {
			t.Errorf("export %s: %s", args[0], printed)
		}
	}
	got := hostTree(t, target)
	maps.DeleteFunc(got, func(name string, _ node) bool { return good[name] == node{} })
	wantTree(t, "the host's files", got, good)
	w.run("export", ".", target, "--exclude", "large", "--exclude", "hard")
}

// followAdvice runs the commands that check ends with, and returns all that it printed.
func (w *workspace) followAdvice() string {
	w.t.Helper()
	check := w.command("check")
	check.Dir = filepath.Dir(w.file)
	printed, failed := outcomeOf(w.t, check)
	commands := regexp.MustCompile(`(?m)^  computerfs (.*)$`).FindAllStringSubmatch(printed, -1)
	if !failed || len(commands) == 0 {
		w.t.Fatalf("check gives no advice:\n%s", printed)
	}
	for _, command := range commands {
		_, err := try(hostShell(w.t, filepath.Dir(w.file), binary+" "+command[1]))
		if err != nil && !strings.Contains(command[1], " export ") {
			w.t.Fatal(err)
		}
	}
	return printed
}

func TestChecksAdviceMovesWhatReadsToANewWorkspace(t *testing.T) {
	t.Parallel()
	s := newSample(t)
	w := s.spoil(t, "\n29999\n")
	w.followAdvice()
	rescued := &workspace{t: t, file: filepath.Join(filepath.Dir(w.file), "rescued.db")}
	rescued.run("check")
	target := t.TempDir()
	rescued.run("export", "/", target)
	if got := hostTree(t, target).differences(s.files); !slices.Equal(got, []string{"workspace/4/hard", "workspace/large"}) {
		t.Errorf("these differ: %q", got)
	}
	if printed := w.followAdvice(); !strings.Contains(printed, "rescued-2.db") {
		t.Errorf("the advice would overwrite the first rescue:\n%s", printed)
	}
}

func TestChecksAdviceMendsChangedContentInPlace(t *testing.T) {
	t.Parallel()
	w := newSample(t).spoil(t, "\n29999\n")
	w.exec("rm large 4/hard")
	printed := w.followAdvice()
	for _, want := range []string{"All current files are readable", "snapshot 'early' is damaged", "History is damaged"} {
		if !strings.Contains(printed, want) {
			t.Errorf("check does not say %q:\n%s", want, printed)
		}
	}
	w.run("check")
}

func TestCheckTellsHistoryFromSnapshots(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		steps       [][]string
		want, wrong string
	}{
		"history": {
			steps: [][]string{{"exec", "rm a"}, {"snapshot", "create", "later"}},
			want:  "History is damaged", wrong: "snapshot",
		},
		"snapshot": {
			steps: [][]string{{"snapshot", "create", "--", "-it's {a,b}"}, {"exec", "rm a"}, {"gc", "--history"}},
			want:  "snapshot", wrong: "istory",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t)
			w.exec("seq 3000 > a")
			for _, step := range test.steps {
				w.run(step...)
			}
			image, err := os.ReadFile(w.file)
			must(t, err)
			must(t, os.WriteFile(w.file, bytes.ReplaceAll(image, []byte("\n2999\n"), []byte("\nXXXX\n")), 0o600))
			printed := strings.ReplaceAll(w.followAdvice(), w.file, "")
			if !strings.Contains(printed, test.want) || strings.Contains(printed, test.wrong) {
				t.Error(printed)
			}
		})
	}
}

func TestCheckCountsThePathsThatItDoesNotName(t *testing.T) {
	t.Parallel()
	w := &workspace{t: t, file: filepath.Join(t.TempDir(), "workspace.db")}
	w.exec("seq 3000 > 0; for n in {1..1004}; do cp 0 $n; done")
	query(t, w.file, "DELETE FROM contents")
	printed, _ := w.outcome("check")
	named := len(lossesIn(printed, checkLoss))
	if named != 1000 || !strings.Contains(printed, "1005 paths") || !strings.Contains(printed, "and 5 more") {
		t.Errorf("%d paths are named:\n%.1000s", named, printed)
	}
}
