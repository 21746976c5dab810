package sed

import (
	"errors"
	"slices"

	"github.com/computerfs/computerfs/command"
)

// Renamer returns a function that applies a script of s commands to a name, as tar --transform does.
func Renamer(env *command.Env, script string, extended bool) (func(name string) (string, error), error) {
	s := &settings{sources: []source{{text: script, number: 1}}, byBytes: env.ByteLocale(), sandbox: true}
	s.extended = extended
	instructions, mistake := parse(s)
	if mistake != nil || slices.ContainsFunc(instructions, func(in instruction) bool {
		return in.verb != 's' || in.first != nil || in.substitution.pattern == nil
	}) {
		return nil, errors.New("Invalid transform expression")
	}
	e := &editor{settings: s, env: env}
	return func(name string) (_ string, err error) {
		defer catchAbort(&err)
		e.pattern.text = append(e.pattern.text[:0], name...)
		for _, in := range instructions {
			e.substitute(in.substitution)
		}
		return string(e.pattern.text), nil
	}, nil
}
