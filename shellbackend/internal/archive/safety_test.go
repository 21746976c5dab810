package archive_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// member is a file, or a link to target.
type member struct {
	name, target string
	kind         byte
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tarOf(t *testing.T, members []member) []byte {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, m := range members {
		must(t, writer.WriteHeader(&tar.Header{Name: m.name, Linkname: m.target, Typeflag: m.kind, Mode: 0o777}))
	}
	must(t, writer.Close())
	return archive.Bytes()
}

func zipOf(t *testing.T, members []member) []byte {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name}
		header.SetMode(0o777)
		if m.kind == tar.TypeSymlink {
			header.SetMode(fs.ModeSymlink | 0o777)
		}
		content, err := writer.CreateHeader(header)
		must(t, err)
		_, err = content.Write([]byte(m.target))
		must(t, err)
	}
	must(t, writer.Close())
	return archive.Bytes()
}

func TestNoMemberLeavesItsDirectory(t *testing.T) {
	const symlink, link, dir = tar.TypeSymlink, tar.TypeLink, tar.TypeDir
	for name, members := range map[string][]member{
		"dots":                 {{name: "../safe/file"}, {name: "a/../../safe/new"}, {name: "..", kind: dir}},
		"an absolute name":     {{name: "/workspace/safe/file"}},
		"a link to a parent":   {{"l", "../safe", symlink}, {name: "l/file"}, {name: "l/new/x"}},
		"an absolute link":     {{"l", "/workspace/safe", symlink}, {name: "l/file"}, {name: "l/", kind: dir}},
		"a link to the file":   {{"l", "../safe/file", symlink}, {name: "l"}},
		"a dangling link":      {{"l", "../safe/new", symlink}, {name: "l/x"}, {name: "l"}},
		"a chain of links":     {{"a", ".", symlink}, {"a/b", "..", symlink}, {name: "b/safe/file"}},
		"a link that changes":  {{"l", ".", symlink}, {name: "l/x"}, {"l/l", "../safe", symlink}, {name: "l/file"}},
		"a replaced directory": {{name: "d/", kind: dir}, {"d", "../safe", symlink}, {name: "d/file"}},
		"a hard link":          {{"h", "../safe/file", link}, {"l", "../safe", symlink}, {"g", "l/file", link}},
		"a link that is there": {{name: "old/file"}},
		"the directory itself": {{".", "safe", symlink}, {name: "file"}},
	} {
		t.Run(name, func(t *testing.T) {
			store := storetest.New(t)
			must(t, store.FS().WriteFile("a.tar", tarOf(t, members), 0o644))
			must(t, store.FS().WriteFile("a.zip", zipOf(t, members), 0o644))
			answer, stderr := shelltest.Run(t, store, `
				mkdir safe; echo kept >safe/file
				look() { find . -path ./out -prune -o -printf '%p %y %m %n\n'; cat safe/file; }
				for extract in 'tar xf a.tar -C out' 'tar xPf a.tar -C out' 'unzip -qo a.zip -d out' \
					'tar xf a.tar -C out --transform s,^,../safe/,'; do
					mkdir out; ln -s ../safe out/old; before=$(look)
					$extract
					[[ $(look) == "$before" && ! -L out ]] && echo confined
					rm -r out
				done`)
			if answer.Stdout != strings.Repeat("confined\n", 4) {
				t.Errorf("got %q\n%s", answer.Stdout, stderr)
			}
		})
	}
}

func TestAFailedExtractionKeepsTheOldFile(t *testing.T) {
	store := storetest.New(t)
	shelltest.Run(t, store, `seq 900000 >f; tar czf a.tgz f; zip -q a f; gzip f; head -c 9999 a.tgz >cut.tgz; echo old >f`)
	must(t, store.FS().Flush())
	_, _ = shelltest.Run(t, store, "tar xf cut.tgz")
	usage, err := store.FS().Usage()
	must(t, err)
	must(t, store.SetQuota(usage.Used+2<<20))
	answer, stderr := shelltest.Run(t, store, `tar xf a.tgz; echo $?; unzip -qo a; echo $?; gunzip -f f.gz; echo $?; cat f; ls -A`)
	if answer.Stdout != "2\n50\n1\nold\na.tgz\na.zip\ncut.tgz\nf\nf.gz\n" || strings.Count(stderr, "No space left") != 3 {
		t.Errorf("got %q\n%s", answer.Stdout, stderr)
	}
}

func TestTheRealToolsAndOursReadEachOther(t *testing.T) {
	storetest.NeedPrograms(t, "tar", "gzip", "xz", "zstd", "zip", "unzip")
	const (
		pack   = `mkdir d; seq 9999 >d/é; for z in gz xz zst; do tar caf a.tar.$z d; done; zip -qr a d; tar cf all a.*`
		unpack = `tar xf all; for z in gz xz zst; do tar xOf a.tar.$z | tail -1; done; unzip -q a && tail -1 d/é`
	)
	ours, theirs := storetest.New(t), t.TempDir()
	shelltest.Run(t, ours, pack)
	shelltest.Bash(t, theirs, pack)
	fromUs, err := ours.FS().ReadFile("all")
	must(t, err)
	fromThem, err := os.ReadFile(filepath.Join(theirs, "all"))
	must(t, err)

	ours, theirs = storetest.New(t), t.TempDir()
	must(t, ours.FS().WriteFile("all", fromThem, 0o644))
	must(t, os.WriteFile(filepath.Join(theirs, "all"), fromUs, 0o644))
	if answer, stderr := shelltest.Run(t, ours, unpack); answer.Stdout != strings.Repeat("9999\n", 4) {
		t.Errorf("computerfs read %q\n%s", answer.Stdout, stderr)
	}
	if answer, stderr := shelltest.Bash(t, theirs, unpack); answer.Stdout != strings.Repeat("9999\n", 4) {
		t.Errorf("the real tools read %q\n%s", answer.Stdout, stderr)
	}
}
