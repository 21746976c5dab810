package cmdline

import (
	"strings"
	"testing"
)

func bash(script string, more ...string) Line {
	return append(Line{"/bin/bash", "-c", script}, more...)
}

func TestANameIsWhatTheAgentAskedFor(t *testing.T) {
	const snapshot = "source /h/.claude/shell-snapshots/s.sh 2>/dev/null || true && { \\builtin unalias -- 'x'; } || true && "
	for _, row := range []struct {
		line   Line
		want   string
		isCall bool
	}{
		{Line{"git", "commit", "-m", "two words"}, "git commit -m 'two words'", false},
		{Line{"bash", "build.sh", "-c"}, "bash build.sh -c", false},
		{Line{"bash", "-c"}, "bash -c", false},
		{Line{"apply-seccomp", "x.bpf", "sh", "-c", "ls"}, "ls", true},
		{bash("cd a && make"), "cd a && make", true},
		{Line{"-zsh", "-o", "pipefail", "-lc", "ls"}, "ls", true},
		{Line{"bash", "-c", "-l", "--", "ls"}, "ls", true},
		{bash(`rm "$1"`, "sh", "a"), `/bin/bash -c 'rm "$1"' sh a`, true},
		{bash(`sh -c 'rm a'`), "rm a", true},
		{bash(`X=1 sh -c 'rm a'`), `X=1 sh -c 'rm a'`, true},
		{bash(`rm a; eval 'rm b'`), `rm a; eval 'rm b'`, true},
		{bash(`if (`), `if (`, true},
		{bash(snapshot + `eval 'echo "it'"'"'s" > a' < /dev/null && pwd -P >| /tmp/c-cwd`), `echo "it's" > a`, true},
		{bash(snapshot + `eval "echo \"\$A\" \n" \< /dev/null && pwd -P >| /tmp/c-cwd`), `echo "$A" \n`, true},
		{bash("if . '/h/.codex/shell_snapshots/u.sh' >/dev/null 2>&1; then :; fi\n\nexec '/bin/zsh' -c 'npm test'"), "npm test", true},
		{Line{"/x/codex-linux-sandbox", "--sandbox-policy", "{}", "--", "bash", "-lc", "ls"}, "ls", true},
		{bash("shopt -u extglob; { make & }; __code=$?; pgrep -g 0 >/tmp/p 2>&1; exit $__code;"), "make &", true},
		{bash("(\nmake; ls\n)\n__code=$?; exit $__code"), "make; ls", true},
		{bash(`snap=$(command cat <&3) && builtin eval "$1" < /dev/null`, "--", "go vet"), "go vet", true},
		{bash(`bwrap --ro-bind / / -- bash -c "socat A B &` + "\n" + `trap 'kill %1' EXIT` + "\n" + `eval 'npm ci'"`), "npm ci", true},
	} {
		if got, isCall := row.line.Name(); got != row.want || isCall != row.isCall {
			t.Errorf("%q: got %q, %v", row.line, got, isCall)
		}
	}
}

func TestAShellIsKeptIfItReadsItsCommands(t *testing.T) {
	for _, kept := range []Line{
		{"bash"}, {"-bash"}, {"zsh", "-il"}, {"bash", "--rcfile", "rc"}, {"sh", "-s", "a"}, bash("exec /bin/bash --norc"),
		bash(`while read -r l; do eval "$l"; done`),
	} {
		if !kept.KeepsShell() {
			t.Errorf("%q is not kept", kept)
		}
	}
	for _, other := range []Line{{"bash", "a.sh"}, {"bash", "--version"}, {"python3"}, bash("ls"), bash("bash < a"), bash("exec")} {
		if other.KeepsShell() {
			t.Errorf("%q is kept", other)
		}
	}
}

func TestALauncherIsToldFromAnAgent(t *testing.T) {
	for _, row := range []struct {
		parent, child string
		want          bool
	}{
		{"node /usr/lib/npm/bin/npx-cli.js -y pkg", "sh -c pkg", true},
		{"uv run agent.py", "python3 agent.py", true},
		{"timeout 5 ./agent -p x", "./agent -p x", true},
		{"node /usr/bin/codex exec", "/vendor/codex-x86_64 exec", true},
		{"node /usr/bin/gemini", "node --max-old-space-size=9 /usr/bin/gemini", true},
		{"npm install", "node-gyp rebuild", false},
		{"claude", "git status", false},
		{"agent bash -c ls", "bash -c ls", false},
		{"python3 -m agent", "python3 -m pytest", false},
		{"bash", "bash build.sh", false},
	} {
		if got := Line(strings.Fields(row.parent)).Launches(strings.Fields(row.child)); got != row.want {
			t.Errorf("%s, then %s: got %v", row.parent, row.child, got)
		}
	}
}
