package machine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/computerfs/computerfs/linuxbackend/internal/link"
	"github.com/computerfs/computerfs/sqlfs"
)

var defaultEnviron = []string{
	"HOME=" + home, "USER=agent", "LOGNAME=agent", "SHELL=/bin/bash", "LANG=C.UTF-8",
	"PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/local/go/bin:" + home + "/.local/bin",
}

// describe says how a call's bash is to start.
func (m *Machine) describe(call Call) (*link.Start, error) {
	for _, pair := range call.Environ {
		if name, _, found := strings.Cut(pair, "="); !found || name == "" || strings.ContainsRune(pair, 0) {
			return nil, fmt.Errorf("the variable %q is not NAME=value, or holds a NUL byte", name)
		}
	}
	dir, err := call.FS.RealPath(".", sqlfs.MissingNone)
	if err != nil {
		return nil, err
	}
	start := &link.Start{Script: []byte(call.Script), Dir: []byte(dir), InSession: call.InSession}
	environ := call.Environ
	if !call.InSession || call.State == nil { // a session's state has every variable that it has not unset
		environ = slices.Concat(defaultEnviron, m.network.Environ, environ)
	}
	start.Environ = encodeEnviron(environ)
	if call.InSession {
		start.Prelude = prelude(call, dir)
	} else {
		start.Dir = []byte(cmp.Or(call.Dir, dir))
	}
	return start, nil
}

// encodeEnviron keeps the last value of each name.
func encodeEnviron(environ []string) (pairs [][]byte) {
	seen := map[string]bool{}
	for _, pair := range slices.Backward(environ) {
		if name, _, _ := strings.Cut(pair, "="); !seen[name] {
			seen[name] = true
			pairs = append(pairs, []byte(pair))
		}
	}
	slices.Reverse(pairs)
	return pairs
}

// prelude returns the script that brings back a session's state, for a bash that starts in dir.
func prelude(call Call, dir string) []byte {
	var text []byte
	if call.Dir != "" && call.Dir != dir {
		gone := fmt.Sprintf("computerfs: %s is gone, so the script starts in %s", call.Dir, dir)
		text = fmt.Appendf(text, "cd -- %s 2>/dev/null || printf '%%s\\n' %s >&2\n", quote(call.Dir), quote(gone))
	}
	if call.State == nil {
		return text
	}
	// A function's patterns may need extglob to be parsed.
	text = fmt.Appendf(text, "shopt -s extglob\n%s\nbuiltin shopt -u extglob\n", call.State)
	for _, pair := range call.Environ {
		if name, _, _ := strings.Cut(pair, "="); syntax.ValidName(name) {
			text = fmt.Appendf(text, "builtin export %s\n", quote(pair))
		}
	}
	return text
}

// quote keeps every byte, which syntax.Quote does not promise.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// currentGitConfig returns the text of the machine's /etc/gitconfig.
func (m *Machine) currentGitConfig() (string, error) {
	text := m.network.GitConfig + "[user]\n"
	if m.config.GitIdentity == nil {
		return text, nil
	}
	name, email, err := m.config.GitIdentity()
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	if name != "" {
		text += "\tname = \"" + escape(name) + "\"\n"
	}
	if email != "" {
		text += "\temail = \"" + escape(email) + "\"\n"
	}
	return text, err
}
