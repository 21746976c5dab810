package remote_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
)

func eachServer(t *testing.T, test func(t *testing.T, h host, a *agent)) {
	for _, name := range []string{"http-0", "http-2", "daemon-0", "daemon-2"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHost(t)
			url := serve(t, h.backend())
			if name[0] == 'd' {
				url = h.daemon()
			}
			a := newAgent(t, url)
			a.run("git config --global protocol.version " + name[len(name)-1:])
			test(t, h, a)
		})
	}
}

func TestClonePullAndPushAgreeWithARealServer(t *testing.T) {
	eachServer(t, func(t *testing.T, h host, a *agent) {
		const state = "git rev-parse HEAD origin/main origin/side; git tag; git ls-files -s; cat f"
		equal(t, "clone", a.run("git clone -q $url; cd o; "+state), h.run("cd work; "+state))
		equal(t, "ls-remote", a.run("git ls-remote --symref $url"), h.run("git ls-remote --symref o.git"))

		h.run("cd work; c 5; git tag -a v2 -m v2; git tag -a old -m old HEAD~3; git push -q origin main --tags")
		equal(t, "pull", a.run("cd o; git pull -q; "+state), h.run("cd work; "+state))

		noise := make([]byte, 3<<19) // more than is sent with a length
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		if err := a.store.FS().WriteFile("o/noise", noise, 0o666); err != nil {
			t.Fatal(err)
		}
		ours := a.run("cd o; c 6; c 7 d/g; git tag -a v3 -m v3; git push -q --atomic -o x origin main v3; " + state)
		equal(t, "push", ours, h.run("cd work; git pull -q; "+state))
		a.run("cd o; git push -q origin main~2:refs/heads/new; git push -q origin :side")
		equal(t, "branches", h.run("cd o.git; git fsck --strict; git branch"), "* main\n  new\n")

		h.run(`printf '#!/bin/sh\necho no; exit 1\n' > o.git/hooks/pre-receive; chmod +x o.git/hooks/pre-receive`)
		a.fails("cd o; c 8; git push", "remote: no        \nTo "+a.url+"\n ! [remote rejected] main -> main (pre-receive hook declined)")
		a.fsck("o")
	})
}

func TestShallowHistoryGrowsAndIsPushedFrom(t *testing.T) {
	eachServer(t, func(t *testing.T, h host, a *agent) {
		const count = "; git rev-list --count HEAD; git tag"
		equal(t, "clone", a.run("git clone -q --depth 1 $url; cd o"+count), "1\n")
		h.run("cd work; c 5; git push -q")
		equal(t, "pull", a.run("cd o; git pull -q; c 6; git push -q"+count), "3\n")
		equal(t, "deepen", a.run("cd o; git fetch -q --deepen 1"+count), "4\n")
		a.fsck("o")
		equal(t, "unshallow", a.run("cd o; git fetch -q --unshallow; test ! -e .git/shallow"+count), "6\nv1\n")
		a.fsck("o")
		h.run("git -C o.git fsck --strict; git clone -q --bare --depth 2 file://$PWD/o.git cut.git")
		equal(t, "a shallow server", a.run("git clone -q ${url%o.git}cut.git; cd cut"+count), "2\n")
	})
}

func TestEmptyAndMissingRepositories(t *testing.T) {
	eachServer(t, func(t *testing.T, h host, a *agent) {
		h.run("git init -q --bare e.git; git -C e.git config http.receivepack true")
		a.run("git clone -q ${url%o.git}e.git; cd e; c 1; git push -q")
		equal(t, "pushed", h.run("cd e.git; git fsck --strict; git log --format=%s"), "1\n")
		a.fails("git clone ${url%o.git}nope.git", "fatal: ")
		equal(t, "files", a.run("ls -A"), "e\n")
	})
}

func TestLocalTransfersPassFsck(t *testing.T) {
	a := newAgent(t, serve(t, newHost(t).backend()))
	a.run(`git clone -q $url one; git clone -q one two; git clone -q --depth 2 file://$PWD/one three
cd one; for i in $(seq 15); do c $i; done; git -C ../two pull -q; git -C ../three pull -q`)
	a.fsck("two")
	a.fsck("three")
}

// tampering changes each answer that holds a pack.
func tampering(next http.Handler, change func(answer []byte, pack int) []byte) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		recorded := httptest.NewRecorder()
		next.ServeHTTP(recorded, r)
		answer := recorded.Body.Bytes()
		if at := bytes.Index(answer, []byte("PACK")); at >= 0 {
			answer = change(answer, at)
		}
		w.Header().Set("Content-Type", recorded.Header().Get("Content-Type"))
		_, _ = w.Write(answer)
	})
}

func TestFailedTransferLeavesNothing(t *testing.T) {
	backend := newHost(t).backend()
	for words, change := range map[string]func([]byte, int) []byte{
		"hung up":  func(answer []byte, pack int) []byte { return answer[:pack+200] },
		"unusable": func(answer []byte, pack int) []byte { answer[pack+100] ^= 1; return answer },
	} {
		a := newAgent(t, serve(t, tampering(backend, change)))
		a.fails("git clone $url deep/down", words)
		a.fails("git init -q r; git -C r fetch $url main:copy", words)
		equal(t, "files", a.run("ls -A; find r/.git/objects r/.git/refs -type f"), "r\n")
	}
}

func TestInterruptedCloneLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	a := newAgent(t, serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		cancel()
		<-r.Context().Done()
	})))
	a.try(ctx, "git clone $url")
	equal(t, "files", a.run("ls -A"), "")
}
