package bash

import (
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
)

func (sh *shell) dialect() script.Dialect {
	dialect := script.Dialect{ExtendedPatterns: sh.options.has(extglob), Pause: sh.checkAlive}
	if sh.options.has(expandAliases) {
		dialect.Aliases = sh.aliases.items
	}
	return dialect
}

// interpret parses and runs source a line at a time, and reports whether its syntax was sound.
// origin names it in a syntax error.
func (sh *shell) interpret(source string, line int, origin string) bool {
	return sh.interpretLines(script.NewParser(source, line), origin, true)
}

// interpretLines is interpret for any parser. With echoes, it shows each line for set -v.
func (sh *shell) interpretLines(parser *script.Parser, origin string, echoes bool) bool {
	ran := false
	for sh.flow == onward && !parser.Done() {
		sh.checkAlive()
		before := parser.Rest()
		list, err := parser.Next(sh.dialect())
		if err != nil {
			sh.reportSyntax(err, origin)
			return false
		}
		if warning := parser.Warning; warning != nil {
			sh.line = warning.Line
			sh.warnf("%s", warning.Message)
		}
		if echoes && sh.options.has(verbose) {
			sh.complain(strings.TrimSuffix(before[:max(0, len(before)-len(parser.Rest()))], "\n"))
		}
		if len(list) > 0 {
			ran = true
			sh.attempt(toLine, func() { sh.list(list) })
		}
	}
	if !ran && origin != "" {
		sh.status = 0
	}
	return true
}

func (sh *shell) reportSyntax(err *script.Error, origin string) {
	prefix := sh.sourceName() + ": "
	if !sh.interactive {
		if origin != "" {
			prefix += origin + ": "
		}
		prefix += "line " + strconv.Itoa(err.Line) + ": "
	}
	sh.complain(prefix + err.Message)
	if err.Excerpt != "" && !sh.interactive {
		sh.complain(prefix + "`" + err.Excerpt + "'")
	}
	sh.status = statusUsage
}

func (sh *shell) list(list script.List) {
	for _, statement := range list {
		if sh.flow != onward || sh.options.has(noexec) && !sh.interactive {
			return
		}
		if statement.Background {
			sh.startJob(statement)
		} else {
			sh.statement(statement)
		}
	}
}

// condition runs a list whose failure is no error, and reports whether it succeeded.
func (sh *shell) condition(list script.List) bool {
	sh.tested++
	sh.list(list)
	sh.tested--
	return sh.status == 0
}

// statement runs a statement in the foreground.
func (sh *shell) statement(s *script.Statement) {
	sh.checkAlive()
	sh.nest()
	sh.line = s.Line
	temporaries := len(sh.temporaries)
	if s.Negated {
		tested := sh.tested
		if sh.options.has(errexit) { // one that the command itself sets is not suspended
			sh.tested++
		}
		sh.perform(s)
		sh.tested = tested
		if sh.flow == onward {
			sh.status = statusOf(sh.status != 0)
		}
	} else if sh.perform(s) && sh.status != 0 && sh.tested == 0 && sh.flow == onward {
		sh.failed(s)
	}
	for _, descriptor := range sh.temporaries[temporaries:] {
		sh.files.Set(descriptor, nil)
	}
	sh.temporaries = sh.temporaries[:temporaries]
	sh.nesting--
	sh.checkpoint()
}

// failed answers a failure that nothing looks at.
func (sh *shell) failed(s *script.Statement) {
	sh.checkAlive()
	sh.line = s.Line
	if sh.skipErrorTrap {
		sh.skipErrorTrap = false
	} else {
		sh.runTrap(trapError)
	}
	if sh.options.has(errexit) {
		sh.exit(sh.status)
	}
}

// perform runs a statement's command, and reports whether its status is its own, and not one that
// a command inside it has answered for.
func (sh *shell) perform(s *script.Statement) (own bool) {
	if simple, ok := s.Command.(*script.Simple); ok {
		if sh.announce(s) {
			_, trapped := sh.traps[trapError]
			sh.simple(simple, s.Redirects)
			sh.settle(sh.status)
			// A trap that the command itself set does not fire for it.
			sh.skipErrorTrap = !trapped && sh.status != 0 && sh.tested == 0 && sh.flow == onward
		}
		return true
	}
	if len(s.Redirects) > 0 {
		var undo redirection
		defer undo.restore(sh)
		if !undo.apply(sh, s.Redirects) {
			sh.settle(1)
			return true
		}
	}
	return sh.compound(s)
}

// announce notes the command that is about to run, and reports whether the DEBUG trap lets it.
func (sh *shell) announce(s *script.Statement) bool {
	sh.line = s.Line
	if sh.handling == 0 {
		sh.current = s
	}
	return sh.debug()
}

// settle records the status of a command that is a pipeline by itself.
func (sh *shell) settle(status int) { sh.status, sh.loneStatus, sh.pipeStatus = status, status, nil }

func (sh *shell) compound(s *script.Statement) (own bool) {
	switch c := s.Command.(type) {
	case *script.Arithmetic:
		if sh.announce(s) {
			value, ok := sh.arithmeticCommand(c)
			sh.settle(statusOf(ok && value != 0))
		}
		return true
	case *script.Test:
		if sh.announce(s) {
			sh.settle(sh.conditional(c))
		}
		return true
	case *script.Pipeline:
		sh.pipeline(c)
		return true
	case *script.Subshell:
		if sh.handling == 0 {
			sh.current = s
		}
		sh.settle(sh.subshell(func(child *shell) { child.list(c.Body) }))
		return true
	case *script.Chain:
		sh.chain(c)
	case *script.Group:
		sh.list(c.Body)
	case *script.If:
		sh.branch(c)
	case *script.While:
		sh.while(c)
	case *script.For:
		sh.forEach(s, c)
	case *script.ArithmeticFor:
		sh.arithmeticFor(s, c)
	case *script.Case:
		if sh.announce(s) {
			sh.selectArm(c)
		}
	case *script.Function:
		sh.status = sh.define(c)
		return true
	case *script.Time:
		sh.time(c)
	case *script.Coprocess:
		sh.coprocess(c)
	}
	return false
}

func (sh *shell) chain(c *script.Chain) {
	for i, link := range c.Links {
		switch {
		case sh.flow != onward:
			return
		case i > 0 && c.Or[i-1] == (sh.status == 0):
		case i < len(c.Or):
			sh.condition(c.Links[i : i+1])
		default:
			sh.statement(link)
		}
	}
}

func (sh *shell) branch(c *script.If) {
	switch holds := sh.condition(c.Condition); {
	case sh.flow != onward:
	case holds:
		sh.list(c.Then)
	case c.Else != nil:
		sh.list(c.Else)
	default:
		sh.status = 0
	}
}

func (sh *shell) selectArm(c *script.Case) {
	if sh.options.has(xtrace) {
		sh.trace("case " + c.Subject.Source + " in")
	}
	subject := sh.text(c.Subject)
	status, falling := 0, false
	for _, arm := range c.Arms {
		for i := 0; !falling && i < len(arm.Patterns); i++ {
			falling = sh.matches(arm.Patterns[i], subject)
		}
		if !falling {
			continue
		}
		status = 0
		if len(arm.Body) > 0 {
			sh.list(arm.Body)
			status = sh.status
		}
		falling = arm.Terminator == ";&"
		if arm.Terminator == ";;" || sh.flow != onward {
			break
		}
	}
	sh.status = status
}
