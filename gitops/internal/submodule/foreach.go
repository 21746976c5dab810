package submodule

import (
	"fmt"

	"github.com/computerfs/computerfs/command"
)

func runForeach(call *invocation) error {
	var recursive bool
	words := call.git.ParseWith(command.Parser{InOrder: true, Options: []command.Option{
		recursiveOption(&recursive), call.quietOption(),
	}})
	return call.open().foreach(words, recursive)
}

func (p *project) foreach(words []string, recursive bool) error {
	for _, l := range p.links(nil) {
		if l.Name == "" {
			return noURL(l)
		}
		err := p.inside(l, func(inner *project) error {
			p.sayf("Entering '%s'", l.shown)
			if len(words) > 0 && p.runIn(inner, l, words) != 0 {
				return fmt.Errorf("run_command returned non-zero status for %s\n.", l.shown)
			}
			if !recursive {
				return nil
			}
			return inner.foreach(words, true)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// runIn runs a command in a submodule. As in git, only a single word is given the variables.
func (p *project) runIn(inner *project, l link, words []string) int {
	shell := inner.Child()
	if len(words) == 1 {
		for name, value := range map[string]string{
			"name": l.Name, "sm_path": l.Path, "path": l.Path, "displaypath": l.shown, "sha1": l.entry.ID.String(),
			"toplevel": p.WorkTree,
		} {
			shell.Setenv(name, value)
		}
	}
	return shell.RunScript("", words[0], words[1:]...)
}
