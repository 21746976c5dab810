package remote_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// oldServer speaks only version 0, and lacks a capability. Like Azure DevOps, it refuses a fetch
// that does not ask for multi_ack.
func oldServer(next http.Handler, lacks string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Git-Protocol")
		body, _ := io.ReadAll(r.Body)
		if strings.HasSuffix(r.URL.Path, "/git-upload-pack") && !bytes.Contains(body, []byte(" multi_ack")) {
			http.Error(w, "Clients must support multi-ack.", http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		recorded := httptest.NewRecorder()
		next.ServeHTTP(recorded, r)
		w.Header().Set("Content-Type", recorded.Header().Get("Content-Type"))
		_, _ = w.Write(bytes.Replace(recorded.Body.Bytes(), []byte(lacks), bytes.Repeat([]byte("x"), len(lacks)), 1))
	})
}

func TestAServerThatNeedsMultiAckIsServed(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	a := newAgent(t, serve(t, oldServer(h.backend(), "ofs-delta")))
	a.run("git clone -q $url")
	h.run("cd work; c 5; c 6; git push -q")
	a.run("cd o; git pull -q; c 7; c 8; git push -q")
	equal(t, "log", h.run("git -C o.git log --format=%s"), a.run("git -C o log --format=%s"))
	a.fsck("o")
}

func TestDeepeningNeverShortensHistory(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	a := newAgent(t, serve(t, oldServer(h.backend(), "deepen-relative")))
	a.fails("git clone -q --depth 3 $url; cd o; git fetch --deepen 1", "Server does not support --deepen")
	equal(t, "commits", a.run("git -C o rev-list --count HEAD"), "3\n")
	equal(t, "a complete history", a.run("git clone -q $url p; cd p; git fetch --deepen 1; git rev-list --count HEAD"), "4\n")
}

func TestABranchCannotPassForAnotherByAUnicodeSpace(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"0", "2"} {
		h := newHost(t)
		h.run("cd o.git; git branch $'main\\xc2\\xa0x' main~2; git branch $'side\\xe2\\x80\\x83' main~3; git symbolic-ref HEAD $'refs/heads/side\\xe2\\x80\\x83'")
		a := newAgent(t, serve(t, h.backend()))
		const state = " c; cd c; git for-each-ref; git symbolic-ref HEAD; git rev-parse HEAD"
		equal(t, "version "+version, a.run("git -c protocol.version="+version+" clone -q $url"+state), h.run("git clone -q o.git"+state))
	}
}

func TestPostBufferDecidesWhetherALengthIsStated(t *testing.T) {
	t.Parallel()
	backend := newHost(t).backend()
	a := newAgent(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength < 0 {
			http.Error(w, "no chunks", http.StatusLengthRequired)
			return
		}
		backend.ServeHTTP(w, r)
	})))
	a.run("git clone -q $url")
	noise := make([]byte, 3<<19)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	if err := a.store.FS().WriteFile("o/noise", noise, 0o666); err != nil {
		t.Fatal(err)
	}
	a.fails("cd o; c 5; git push", "411")
	a.run("cd o; git config http.$url.postBuffer 2m; git config http.postBuffer 1; git push")
}

func TestHTTPSettingsAreHonouredOrRefused(t *testing.T) {
	t.Parallel()
	backend := newHost(t).backend()
	server := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.UserAgent() == "patient" {
			<-r.Context().Done()
			return
		}
		backend.ServeHTTP(w, r)
	}))
	moved := serve(t, redirectTo(server))
	a := newAgent(t, server, moved)
	a.fails("git -c http.userAgent=patient -c http.lowSpeedLimit=1000 -c http.lowSpeedTime=1 ls-remote $url", "Operation too slow")
	a.fails("git -c http.followRedirects=false ls-remote "+moved+"/o.git", "302")
	a.fails("git -c http.cookieFile=jar ls-remote $url", "http.cookieFile")
	a.fails("git -c protocol.http.allow=never ls-remote $url", "transport 'http' not allowed")
	a.fails("git -c transfer.credentialsInUrl=die ls-remote http://u:p@${url#*//}", "u:<redacted>@")
	a.run("git -c http.http://elsewhere.test.proxy=x ls-remote $url")
}

func TestALoginComesFromAnAskPassProgram(t *testing.T) {
	t.Parallel()
	backend := newHost(t).backend()
	a := newAgent(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "Username" || password != "Password" {
			w.WriteHeader(map[bool]int{false: http.StatusUnauthorized, true: http.StatusNotFound}[r.UserAgent() == "eager"])
			return
		}
		backend.ServeHTTP(w, r)
	})))
	a.run(`echo 'echo ${1%% *}' > ask; chmod +x ask; git -c core.askPass=./ask ls-remote $url`)
	a.fails("GIT_ASKPASS=./ask git -c credential.interactive=false ls-remote $url", "could not read Username")
	// This server hides its repositories from a client that has not logged in.
	a.run("GIT_ASKPASS=./ask git -c http.userAgent=eager -c http.proactiveAuth=basic ls-remote $url")
}

func TestAFlawedPackIsNotKeptWhenChecksAreAskedFor(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	h.run(`cd o.git; tree=$(printf '100644 blob %s\tgit~1\n' $(git rev-parse main:f) | git mktree)
git branch bad $(git commit-tree -m bad $tree)`)
	a := newAgent(t, serve(t, h.backend()))
	a.fails("git init -q; git -c transfer.fsckObjects fetch $url bad", "hasDotgit")
	equal(t, "objects", a.run("find .git/objects -type f"), "")
	a.run("git -c transfer.fsckObjects -c fetch.fsck.hasDotgit=ignore fetch $url bad")
}

func TestEditsOfOneFileArePackedAsSmallAsGitDoes(t *testing.T) {
	t.Parallel()
	h := newHost(t)
	backend := h.backend()
	var sent atomic.Int64
	a := newAgent(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent.Add(max(r.ContentLength, 0))
		backend.ServeHTTP(w, r)
	})))
	var text []byte
	for random := rand.New(rand.NewPCG(1, 1)); len(text) < 60_000; {
		text = fmt.Appendf(text, "line %x\n", random.Uint64())
	}
	a.run("git clone -q $url")
	if err := a.store.FS().WriteFile("o/text", text, 0o666); err != nil {
		t.Fatal(err)
	}
	size := func(printed string) int64 {
		number, _ := strconv.ParseInt(regexp.MustCompile(`\d+`).FindString(printed), 10, 64)
		return number
	}
	sent.Store(0)
	ours := size(a.run(`cd o; for i in $(seq 40); do sed -i "$((i * 50))s/$/ edit/" text; git add text; git commit -qm $i; done
git push -q; git gc; cat .git/objects/pack/*.pack | wc -c`))
	theirs := size(h.run("cd o.git; git repack -adfq; cat objects/pack/*.pack | wc -c"))
	pushed := sent.Swap(0)
	t.Logf("gc left %d bytes and push sent %d, where git's pack has %d", ours, pushed, theirs)
	if theirs == 0 || 2*max(ours, pushed) > 3*theirs {
		t.Error("that is more than half as much again")
	}
	a.run("cd o; c last text; git push -q")
	if sent.Load() > 4000 {
		t.Errorf("one more edit took %d bytes", sent.Load())
	}
	a.fsck("o")
}
