package computerfs_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	host "os/exec"
	"path"
	"strings"
	"testing"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// gitsView describes a host directory as far as git would keep it.
func gitsView(t *testing.T, dir string) map[string]string {
	t.Helper()
	view := map[string]string{}
	ok(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if target, err := os.Readlink(path.Join(dir, name)); err == nil {
			view[name] = "-> " + target
			return nil
		}
		info, _ := entry.Info()
		content, err := os.ReadFile(path.Join(dir, name))
		view[name] = fmt.Sprintf("%o %q", info.Mode()&0o100, content)
		return err
	}))
	return view
}

func onHost(t *testing.T, dir, script string, input []byte) {
	t.Helper()
	run := host.Command("bash", "-ec", script)
	run.Dir, run.Stdin = dir, bytes.NewReader(input)
	if output, err := run.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s\nits input:\n%s", script, err, output, input)
	}
}

func TestADiffGoesIntoGitApplyAndPatch(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"git", "patch"} {
		if _, err := host.LookPath(tool); err != nil {
			storetest.Lacks(t, tool)
		}
	}
	for name, c := range map[string]struct{ before, change string }{
		"text": {
			`seq 30 > a; echo x > gone; printf 'a\r\nb\r\n' > crlf; printf end > open; echo end > closed; echo x > emptied`,
			`sed -i '2d;20s/$/!/' a; rm gone; mkdir -p new/deep; echo y > new/deep/f; printf 'a\r\nc\r\n' > crlf
			echo >> open; printf end > closed; : > emptied; printf 'x\r\n' > new/crlf`,
		},
		"empty files": {`: > gone; : > filled; : > 'gone too'`, `rm gone*; : > new; : > 'new too'; echo x > filled`},
		"modes": {
			`echo a > a; echo b > b; chmod +x b; echo c > c; : > 'd e'; echo f > private`,
			`chmod +x a c 'd e'; chmod -x b; echo more >> c; echo x > new; chmod +x new; chmod 600 private`,
		},
		"symlinks": {
			`ln -s a gone; ln -s a changed; ln -s a moved; ln -s a was-link; echo x > was-file`,
			`rm gone was-*; ln -sfn b changed; mv moved there; ln -s 'x y' new; echo x > was-link; ln -s a was-file`,
		},
		"renames": {
			`seq 9 > a; seq 20 > b; mkdir d; echo 1 > d/f; echo 2 > 'd/g h'; echo x > x; echo y > y; echo o > over; echo u > under`,
			`mv a z; echo 21 >> b; mv b c; chmod +x c; mv d e; mv x t; mv y x; mv t y; mv over under`,
		},
		"odd names": {
			`for n in 'a b' $'t\tb' $'n\nl' 'q"\' é -dash $'\xff' 'end '; do echo 1 > "./$n"; done`,
			`for n in *; do echo 2 >> "./$n"; echo 3 > "./$n.new"; done; mv é 'è "'`,
		},
		"git only: binary files": {
			`printf 'a\0b' > changed; printf '\0' > gone; printf '\0m' > moved; echo text > was-text`,
			`printf 'a\0c' > changed; rm gone; mv moved there; printf '\0\1\2' > new; printf '\0' > was-text`,
		},
		"git only: a directory for a file": {`echo x > f; mkdir d; echo y > d/g`, `rm -r f d; mkdir f; echo z > f/g; echo w > d`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w, want := open(t, computerfs.Options{}), t.TempDir()
			exec(t, w, "git init -q app; cd app; "+c.before)
			exec(t, w, "cd app; "+c.change+"; git add .; echo scratch > /tmp/note")
			var patch bytes.Buffer
			ok(t, w.WriteDiff(t.Context(), &patch, 0))
			onHost(t, want, c.before+"\n"+c.change, nil)
			for _, apply := range []string{"git apply", "patch -f -p1"} {
				if strings.HasPrefix(name, "git only") && apply != "git apply" {
					continue
				}
				dir := t.TempDir()
				onHost(t, dir, c.before+"\n"+apply, patch.Bytes())
				if got, want := gitsView(t, dir), gitsView(t, want); !maps.Equal(got, want) {
					t.Errorf("%s gave\n%q, want\n%q, from\n%s", apply, got, want, &patch)
				}
			}
		})
	}
}

func TestADiffsNamesStartAtTheCheckout(t *testing.T) {
	t.Parallel()
	w := open(t, computerfs.Options{})
	exec(t, w, "git init -q app; git init -q app/lib; mkdir plain")
	for _, c := range []struct {
		script  string
		options computerfs.DiffOptions
		want    string
	}{
		{"seq 2 > app/lib/a; git -C app/lib add a", computerfs.DiffOptions{}, " lib/a | 2 ++\n 1 file changed, 2 insertions(+)\n"},
		{"seq 2 3 > app/lib/a; printf '\\0' > plain/b", computerfs.DiffOptions{},
			" app/lib/a | 2 +-\n plain/b   | Bin 0 -> 1 bytes\n 2 files changed, 1 insertion(+), 1 deletion(-)\n"},
		{"mv app/lib/a app/c; rm plain/b", computerfs.DiffOptions{Paths: []string{"app/"}},
			" lib/a => c | 0\n 1 file changed, 0 insertions(+), 0 deletions(-)\n"},
		{"rm app/c; : > /tmp/d", computerfs.DiffOptions{Root: "."},
			" app/c | 2 --\n 1 file changed, 2 deletions(-)\n# not shown, as outside /workspace: /tmp/d\n"},
		{"chmod 600 /tmp/d; mkdir /tmp/e", computerfs.DiffOptions{}, "# tmp/d: the mode went from 644 to 600\n# tmp/e: a directory was made\n"},
		{"echo '#' >> app/.git/config", computerfs.DiffOptions{Paths: []string{"app/.git"}}, " .git/config | 1 +\n 1 file changed, 1 insertion(+)\n"},
	} {
		var got strings.Builder
		c.options.Stat = true
		ok(t, w.WriteDiffWith(t.Context(), &got, exec(t, w, c.script).ID, c.options))
		if got.String() != c.want {
			t.Errorf("%s gave\n%swant\n%s", c.script, &got, c.want)
		}
	}
}

func TestPartOfACommandIsUndoneAndTheRestLater(t *testing.T) {
	t.Parallel()
	const (
		list  = `for f in $(find . -type f | sort); do echo -n "${f#./}=$(cat $f) "; done`
		start = "a=1 b=2 d/e/g=4 d/f=3 "
	)
	for _, c := range []struct{ change, path, want string }{
		{"echo 5 > a; sed -i s/2/6/ b", "a", "a=1 b=6 d/e/g=4 d/f=3 "},
		{"echo 5 > a; sed -i s/2/6/ b", "/workspace/b", "a=5 b=2 d/e/g=4 d/f=3 "},
		{"rm -r ./*", "d/e/g", "d/e/g=4 "},
		{"rm -r ./*", "d", "d/e/g=4 d/f=3 "},
		{"mkdir n; echo 5 > n/x; echo 6 > n/y", "n/x", start + "n/y=6 "},
		{"mv a z; rm b", "z", "a=1 d/e/g=4 d/f=3 "},
		{"mv d m; echo 5 > m/f; rm a", "m/f", "b=2 m/e/g=4 m/f=3 "},
		{"rm -r d; mkdir d; echo 5 > d/f; echo 6 > d/h", "d/f", "a=1 b=2 d/f=3 d/h=6 "},
		{"rm -r d; mkdir d; echo 5 > d/f", "d/e/g", "a=1 b=2 d/e/g=4 d/f=5 "},
	} {
		w := open(t, computerfs.Options{})
		first := exec(t, w, "mkdir -p d/e; echo 1 > a; echo 2 > b; echo 3 > d/f; echo 4 > d/e/g")
		changed := exec(t, w, c.change)
		part, err := w.UndoPaths(t.Context(), 0, []string{c.path}, false)
		if err != nil || !part.Partial || part.Undoes != changed.ID {
			t.Fatalf("%s, then undo -- %s: %+v, %v", c.change, c.path, part, err)
		}
		wantOutput(t, w, list, c.want)
		for _, want := range []int64{changed.ID, first.ID} {
			if rest, err := w.Undo(t.Context(), 0, false); err != nil || rest.Undoes != want {
				t.Fatalf("%s, then undo -- %s, then undo: %+v, %v", c.change, c.path, rest, err)
			}
			if want == changed.ID {
				wantOutput(t, w, list, start)
			}
		}
	}
}

func TestAPartialUndoMindsOnlyItsOwnPaths(t *testing.T) {
	t.Parallel()
	w := open(t, computerfs.Options{})
	exec(t, w, "mkdir d; echo 0 | tee a b c d/f")
	id := exec(t, w, "echo 1 | tee a b c; mv d e").ID
	exec(t, w, "echo 2 > b")
	undo := func(name string, force bool, refusal string) {
		t.Helper()
		_, err := w.UndoPaths(t.Context(), id, []string{name}, force)
		if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Fatalf("undo -- %s gave %v, want %q", name, err, refusal)
		}
	}
	undo("a", false, "")
	undo("a", false, "no change to undo at /workspace/a")
	undo("d/f", false, "moved the directory /workspace/d")
	undo("b", false, "have changed since: /workspace/b")
	undo("b", true, "")
	exec(t, w, "echo 3 > a")
	_, err := w.Undo(t.Context(), id, false)
	ok(t, err)
	wantOutput(t, w, "cat a b c d/f", "3\n0\n0\n0\n")
}

func TestBlameNamesTheCommandThatWroteEachLine(t *testing.T) {
	t.Parallel()
	w := open(t, computerfs.Options{})
	ok(t, w.FS().WriteFile("a", []byte("outside\n"), 0o644))
	exec(t, w, "printf 'one\\ntwo\\nthree\\n' >> a")
	exec(t, w, "sed -i s/two/second/ a")
	exec(t, w, "mv a b; echo last >> b")
	ok(t, w.FS().Rewrite("b", func(old []byte) ([]byte, error) {
		return bytes.Replace(old, []byte("three"), []byte("by hand"), 1), nil
	}))
	exec(t, w, "sed -i /one/d b; touch other")
	_, err := w.UndoPaths(t.Context(), 0, []string{"b"}, false)
	ok(t, err)
	exec(t, w, "printf open >> b")
	blame, err := w.Blame(t.Context(), "b")
	const want = "[{0 outside} {1 one} {2 second} {0 by hand} {3 last} {6 open}]"
	if got := fmt.Sprint(blame.Lines); got != want || err != nil || len(blame.Commands) != 4 {
		t.Errorf("got %s by %d commands, %v; want %s", got, len(blame.Commands), err, want)
	}
}
