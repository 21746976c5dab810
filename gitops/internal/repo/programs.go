package repo

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

// hookPath returns the file of a hook, and whether it can be run.
func (r *Repo) hookPath(name string) (string, bool) {
	dir := cmp.Or(r.ExpandHome(r.Config().Get("core.hooksPath")), r.CommonDir+"/hooks")
	if !path.IsAbs(dir) {
		dir = path.Join(r.top(), dir)
	}
	attr, err := r.FS.Stat(dir + "/" + name)
	return dir + "/" + name, err == nil && attr.Mode.IsRegular() && attr.Mode&0o111 != 0
}

// top is where hooks and editors run.
func (r *Repo) top() string { return cmp.Or(r.WorkTree, r.GitDir) }

// HasHook reports whether a hook would run.
func (r *Repo) HasHook(name string) bool {
	_, ok := r.hookPath(name)
	return ok
}

// Hook runs a hook with the given input, and reports whether it succeeded or is absent.
// All that it prints goes to the error stream.
func (r *Repo) Hook(name, input string, args ...string) bool {
	for _, entry := range r.Config() {
		// A newer git also runs the hooks that its configuration lists.
		if strings.HasPrefix(entry.Key, "hook.") && strings.HasSuffix(entry.Key, ".event") && entry.Value == name {
			fatal.Stopf("the setting %s=%s is not supported", entry.Key, name)
		}
	}
	file, ok := r.hookPath(name)
	if !ok {
		if r.Exists(file) {
			r.Advise("ignoredHook", fmt.Sprintf("The '%s' hook was ignored because it's not set as executable.\n"+
				"You can disable this warning with `git config advice.ignoredHook false`.", r.FromTop(file)))
		}
		return true
	}
	status, err := r.Run(command.Call{
		Args: append([]string{file}, args...), Dir: r.top(), Stdin: strings.NewReader(input), Stdout: r.Stderr(),
	})
	r.CheckInterrupt()
	if err != nil {
		r.Notef("fatal: cannot run %s: %w", r.FromTop(file), err)
	}
	return status == 0
}

// FromTop shortens an absolute path for a program that runs at the top of the working tree.
func (r *Repo) FromTop(name string) string { return strings.TrimPrefix(name, r.top()+"/") }

// RunScript runs shell text in dir ("" for the current one), with args after it, as git runs an
// alias or an editor.
func (s *Session) RunScript(dir, script string, args ...string) int {
	line := script
	if len(args) > 0 {
		line += ` "$@"`
	}
	status, err := s.Run(command.Call{Args: append([]string{"sh", "-c", line, script}, args...), Dir: dir})
	s.CheckInterrupt()
	if err != nil {
		s.Notef("error: cannot run %s: %w", script, err)
	}
	return status
}

// Editor returns the shell text that edits a message, or "" if there is none.
func (s *Session) Editor() string {
	return cmp.Or(s.Getenv("GIT_EDITOR"), s.Config().Get("core.editor"), s.Getenv("VISUAL"), s.Getenv("EDITOR"))
}

// EditState lets an editor change a file in GitDir. If that fails, it says so and returns status 1.
func (r *Repo) EditState(editor, name string) error {
	switch {
	case editor == "":
		return r.Failf("Terminal is dumb, but EDITOR unset")
	case editor != ":" && r.RunScript(r.top(), editor, r.GitDir+"/"+name) != 0:
		return r.Failf("There was a problem with the editor '%s'.", editor)
	}
	return nil
}
