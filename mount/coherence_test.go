//go:build linux

package mount_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/mount"
	"github.com/computerfs/computerfs/sqlfs"
)

// versions grow, shrink, and keep their size, within a page and across chunks.
func versions() (all []string) {
	for i, size := range []int{5, 9000, 9000, 3, 3, 0, 200_000, 200_000, 70_000, 1} {
		all = append(all, strings.Repeat(string(rune('a'+i)), size))
	}
	return all
}

func TestWarmMountShowsAnotherWriterAtOnce(t *testing.T) {
	dir, store := mounted(t)
	other := store.FS()
	must(t, other.WriteFile("f", nil, 0o644))
	must(t, other.Link("f", "link"))
	held, err := os.Open(dir + "/f")
	must(t, err)
	defer held.Close()
	for _, content := range versions() {
		must(t, other.WriteFile("f", []byte(content), 0o644))
		wantContent(t, func(string) ([]byte, error) { return io.ReadAll(io.NewSectionReader(held, 0, 1<<20)) }, "held", content)
		if info, err := os.Stat(dir + "/link"); err != nil || info.Size() != int64(len(content)) {
			t.Fatalf("%v, %v; want size %d", info, err, len(content))
		}
		wantContent(t, os.ReadFile, dir+"/f", content)
	}
	must(t, other.Remove("link"))
	for _, content := range versions() {
		must(t, other.Remove("f"))
		if _, err := os.Stat(dir + "/f"); !errors.Is(err, fs.ErrNotExist) || names(t, dir) != "[]" {
			t.Fatalf("after removing: %v, %s", err, names(t, dir))
		}
		must(t, other.WriteFile("f", []byte("old"), 0o644))
		wantContent(t, os.ReadFile, dir+"/f", "old")
		must(t, other.WriteFile("next", []byte(content), 0o600))
		if got := names(t, dir); got != "[f next]" {
			t.Fatal(got)
		}
		must(t, other.Rename("next", "f"))
		wantContent(t, os.ReadFile, dir+"/f", content)
	}
	wantContent(t, func(string) ([]byte, error) { return io.ReadAll(held) }, "the removed file", "j")
}

func TestOpenFileThatAnotherWriterShortensEndsInNoNULs(t *testing.T) {
	dir, store := mounted(t)
	must(t, store.FS().WriteFile("f", nil, 0o644))
	held, err := os.Open(dir + "/f")
	must(t, err)
	defer held.Close()
	for range storetest.Size(200, 2000) {
		for _, size := range []int{200_000, 70_000} {
			content := strings.Repeat("x", size)
			must(t, store.FS().WriteFile("f", []byte(content), 0o644))
			// Small reads make the kernel read ahead in several ranges, some of them past the new end.
			got, err := io.ReadAll(io.NewSectionReader(held, 0, 1<<20))
			if err != nil || string(got) != content {
				t.Fatalf("read %d bytes, %v; want %d", len(got), err, size)
			}
		}
	}
}

func TestAnotherProcessSeesAClosedFileAtOnce(t *testing.T) {
	dir, store := mounted(t)
	for _, content := range versions() {
		must(t, os.WriteFile(dir+"/f", []byte(content), 0o644))
		wantContent(t, store.FS().Batched().ReadFile, "f", content)
		wantContent(t, os.ReadFile, dir+"/f", content)
		must(t, appendTo(dir+"/f", "+"))
		wantContent(t, store.FS().Batched().ReadFile, "f", content+"+")
		wantContent(t, os.ReadFile, dir+"/f", content+"+")
	}
}

// The readers keep answers on their way to the kernel while the writer makes them old.
func TestAnswersInFlightAreTakenBack(t *testing.T) {
	dir, store := mounted(t)
	other := store.FS()
	var round atomic.Int32
	var readers sync.WaitGroup
	defer readers.Wait()
	defer round.Store(-1)
	for _, look := range []func(name string){
		func(name string) { _, _ = os.Stat(name) },
		func(name string) { _, _ = os.ReadFile(name) },
		func(string) { _, _ = os.ReadDir(dir) },
	} {
		readers.Go(func() {
			for i := round.Load(); i >= 0; i = round.Load() {
				look(fmt.Sprint(dir, "/", i))
			}
		})
	}
	for i := range int32(storetest.Size(100, 1000)) {
		round.Store(i)
		name := fmt.Sprint(i)
		for _, content := range []string{"a", "longer"} {
			must(t, other.WriteFile(name, []byte(content), 0o644))
			wantContent(t, os.ReadFile, dir+"/"+name, content)
		}
		if got := names(t, dir); got != "["+name+"]" {
			t.Fatalf("round %d lists %s", i, got)
		}
		must(t, other.Remove(name))
		if _, err := os.Stat(dir + "/" + name); !errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("round %d: %v", i, err)
		}
	}
}

func TestTwoMountsAgreeAndAppendsArriveWhole(t *testing.T) {
	const lines = 200
	first, store := mounted(t)
	second := mountView(t, storetest.Open(t, store.Path()).FS(), mount.Options{})
	direct, err := store.FS().OpenFile("log", os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	must(t, err)
	defer direct.Close()
	held, err := os.OpenFile(second+"/log", os.O_RDWR|os.O_APPEND, 0)
	must(t, err)
	defer held.Close()
	line := func(writer, i int) string { return fmt.Sprintln(writer, i, strings.Repeat("x", i*37%5000)) }
	var writers sync.WaitGroup
	for writer, add := range []func(string) error{
		func(text string) error { _, _ = os.ReadFile(first + "/log"); return appendTo(first+"/log", text) },
		func(text string) error { _, err := held.WriteString(text); return err },
		func(text string) error { _, err := direct.WriteString(text); return err },
		func(string) error { return errors.Join(os.Mkdir(first+"/a", 0o755), os.Remove(first+"/a")) },
		func(string) error { return errors.Join(os.Mkdir(second+"/b", 0o755), os.Remove(second+"/b")) },
	} {
		writers.Go(func() {
			for i := range lines {
				if err := add(line(writer, i)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	log, err := store.FS().ReadFile("log")
	must(t, err)
	var next [3]int
	for got := range strings.Lines(string(log)) {
		writer := int(got[0]-'0') % 3
		if got != line(writer, next[writer]) {
			t.Fatalf("after %v came %.40q", next, got)
		}
		next[writer]++
	}
	if next != [3]int{lines, lines, lines} {
		t.Errorf("lines that arrived: %v", next)
	}
	for _, dir := range []string{first, second} {
		eventually(t, "the whole log", func() bool {
			got, _ := os.ReadFile(dir + "/log")
			return string(got) == string(log) && names(t, dir) == "[log]"
		})
	}
}

func TestMountFollowsAReplacedRoot(t *testing.T) {
	store := storetest.New(t)
	must(t, store.FS().Mkdir("site", 0o755))
	dir := mountView(t, store.FS(), mount.Options{Root: "site"})
	for _, name := range []string{"a", "b"} {
		must(t, store.FS().RemoveAll("site"))
		must(t, store.FS().Mkdir("site", 0o755))
		must(t, store.FS().WriteFile("site/"+name, []byte(name), 0o644))
		wantContent(t, os.ReadFile, dir+"/"+name, name)
		if names(t, dir) != "["+name+"]" {
			t.Error(names(t, dir))
		}
	}
}

func TestRestoreReachesWarmCachesAndKeepsWorkingDirectories(t *testing.T) {
	dir, store := mounted(t)
	bash(t, dir, "mkdir kept; echo 1 > changed; echo 2 > removed")
	must(t, store.CreateSnapshot(t.Context(), "s"))
	bash(t, dir, "echo 3 > changed; rm removed; echo 4 > added; cat changed added; ls; ! ls removed")
	kept, err := os.Open(dir + "/kept")
	must(t, err)
	defer kept.Close()
	_, err = store.RestoreSnapshot(t.Context(), "s")
	must(t, err)
	if got, err := os.Readlink(fmt.Sprint("/proc/self/fd/", kept.Fd())); got != dir+"/kept" {
		t.Errorf("the directory is now %q, %v", got, err)
	}
	if got := bash(t, dir, "[ ! -e added ]; cat changed removed; echo *"); got != "1\n2\nchanged kept removed\n" {
		t.Errorf("%q", got)
	}
}

func TestListingIsRightWhileEntriesComeAndGo(t *testing.T) {
	const count = 1500
	dir, store := mounted(t)
	other := store.FS().Batched()
	for i := range count {
		must(t, other.Mknod(fmt.Sprintf("%04d-stays", i), sqlfs.TypeRegular, 0))
	}
	for _, cache := range []string{"cold", "warm"} {
		must(t, other.Publish())
		if cache == "warm" {
			names(t, dir)
		}
		listing, err := os.Open(dir)
		must(t, err)
		seen := map[string]int{}
		for i := 0; err == nil; i++ {
			var batch []string
			batch, err = listing.Readdirnames(50)
			for _, name := range batch {
				seen[name]++
				if cache == "warm" {
					must(t, os.Remove(dir+"/"+name))
				}
			}
			must(t, store.FS().WriteFile(fmt.Sprintf("%04d-%s", i*77%count, cache), nil, 0o644))
		}
		must(t, listing.Close())
		for i := range count {
			if name := fmt.Sprintf("%04d-stays", i); seen[name] != 1 {
				t.Fatalf("%s: %s was listed %d times; %v", cache, name, seen[name], err)
			}
		}
	}
}

func TestCapGivesNoSpaceAtTheWrite(t *testing.T) {
	dir, store := mounted(t)
	must(t, store.SetQuota(8_000_000))
	var stat syscall.Statfs_t
	must(t, syscall.Statfs(dir, &stat))
	if stat.Blocks != 8_000_000/4096 || stat.Bavail == 0 {
		t.Errorf("%+v", stat)
	}
	got := bash(t, dir, `head -c 9000000 /dev/urandom 2>&1 > big || echo refused
		rm big; head -c 6000000 /dev/urandom > big; cp big copy; cmp big copy; truncate -s 1T hole`)
	if !strings.Contains(got, "No space left on device") || !strings.HasSuffix(got, "refused\n") {
		t.Error(got)
	}
}

func TestListingResumesAtAnOffsetThatTheMountDoesNotRemember(t *testing.T) {
	first, store := mounted(t)
	bash(t, first, "touch a b c")
	var offset int64
	must(t, withFile(first, syscall.O_RDONLY, 0, func(dir int) (err error) {
		const threeShortEntries = 3 * 24 // ., .. and a
		if _, err = syscall.Getdents(dir, make([]byte, threeShortEntries)); err == nil {
			offset, err = syscall.Seek(dir, 0, io.SeekCurrent)
		}
		return err
	}))
	second, err := os.Open(mountView(t, store.FS(), mount.Options{}))
	must(t, err)
	defer second.Close()
	_, err = second.Seek(offset, io.SeekStart)
	must(t, err)
	if got, err := second.Readdirnames(0); fmt.Sprint(got) != "[b c]" {
		t.Error(got, err)
	}
}

func TestFileThatIsReplacedAgainAndAgainAlwaysOpens(t *testing.T) {
	dir, _ := mounted(t)
	must(t, os.WriteFile(dir+"/f", []byte("whole"), 0o644))
	var stop atomic.Bool
	var workers sync.WaitGroup
	for range 3 {
		workers.Go(func() {
			for !stop.Load() {
				if content, err := os.ReadFile(dir + "/f"); string(content) != "whole" {
					t.Errorf("%q, %v", content, err)
					return
				}
			}
		})
	}
	defer workers.Wait()
	defer stop.Store(true)
	for range 500 {
		must(t, errors.Join(os.WriteFile(dir+"/next", []byte("whole"), 0o644), os.Rename(dir+"/next", dir+"/f")))
	}
}
