package bash

import (
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

// loop runs body for as long as next allows.
func (sh *shell) loop(next func() bool, body script.List) {
	sh.loops++
	status := 0
	for {
		more := next()
		if sh.flow == onward {
			if !more {
				break
			}
			sh.list(body)
		}
		status = sh.status
		if sh.flow != onward && sh.leavesLoop() {
			break
		}
		sh.checkAlive()
	}
	sh.loops--
	sh.status = status
}

// leavesLoop uses up one level of a break or continue.
func (sh *shell) leavesLoop() bool {
	if sh.flow == returning {
		return true
	}
	if sh.levels--; sh.levels > 0 {
		return true
	}
	leaves := sh.flow == breaking
	sh.flow = onward
	return leaves
}

func (sh *shell) while(c *script.While) {
	sh.loop(func() bool { return sh.condition(c.Condition) != c.Until }, c.Body)
}

func (sh *shell) forEach(s *script.Statement, c *script.For) {
	if !script.IsName(c.Name) {
		sh.warnf("`%s': not a valid identifier", c.Name)
		sh.status = 1
		return
	}
	items, failed := sh.fields(c.Words), false
	if c.Select {
		sh.menu(c, items)
		return
	}
	sh.loop(func() bool {
		if len(items) == 0 {
			return false
		}
		sh.line = s.Line
		if sh.options.has(xtrace) {
			sh.trace(c.Head())
		}
		sh.announce(s)
		failed, items = !sh.setLoopVariable(c.Name, items[0]), items[1:]
		return !failed
	}, c.Body)
	if failed {
		sh.status = 1
	}
}

// setLoopVariable points a nameref at each word in turn, where an assignment would go through it.
func (sh *shell) setLoopVariable(name, value string) bool {
	if v := sh.vars.Get(name); v.Is(vars.Nameref) && !v.Is(vars.Readonly) {
		sh.vars.Edit(name).SetText(value)
		return true
	}
	return sh.set(name, value)
}

func (sh *shell) arithmeticFor(s *script.Statement, c *script.ArithmeticFor) {
	sound := true
	evaluate := func(expression *script.Arithmetic) (value int64) {
		sh.line = s.Line
		sh.announce(s)
		value, sound = sh.arithmeticCommand(expression)
		return value
	}
	advance := c.Start
	sh.loop(func() bool {
		evaluate(advance)
		advance = c.Step
		return sound && evaluate(c.Condition) != 0
	}, c.Body)
	if !sound {
		sh.status = 1
	}
}

// menu runs a select loop.
func (sh *shell) menu(c *script.For, items []string) {
	ended, show := false, true
	sh.loop(func() bool {
		for len(items) > 0 {
			if ended = !sh.offer(items, show); ended {
				break
			}
			if show = sh.get("REPLY") == ""; !show {
				chosen := ""
				if number, ok := parseInteger(sh.get("REPLY")); ok && number >= 1 && number <= int64(len(items)) {
					chosen = items[number-1]
				}
				return sh.set(c.Name, chosen)
			}
		}
		return false
	}, c.Body)
	if ended {
		sh.print("\n")
		sh.flush()
		sh.status = 1
	}
}

func (sh *shell) offer(items []string, show bool) bool {
	var text strings.Builder
	for i := 0; show && i < len(items); i++ {
		fmt.Fprintf(&text, "%*d) %s\n", len(fmt.Sprint(len(items))), i+1, items[i])
	}
	prompt, set := sh.lookup("PS3").Text()
	if !set {
		prompt = "#? "
	}
	_, _ = sh.files.Get(2).Write(sh.process.ctx, []byte(text.String()+prompt)) // as for any message
	return sh.runBuiltin(findBuiltin("read"), []string{"read"}) == 0
}

// leaveLoops is break and continue.
func (sh *shell) leaveLoops(how flow, args []string) int {
	if sh.loops == 0 {
		sh.failf("only meaningful in a `for', `while', or `until' loop")
		return 0
	}
	count, ok := sh.numericArgument(args, 1)
	if !ok {
		panic(unwinding{toPrompt, 128 | sh.status})
	}
	if count < 1 {
		sh.flow, sh.levels = breaking, sh.loops
		return sh.failf("%d: loop count out of range", count)
	}
	sh.flow, sh.levels = how, int(min(count, int64(sh.loops)))
	return 0
}
