package bash

import (
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

// dynamicNames are the variables that compute knows.
var dynamicNames = [...]string{
	"_", "BASHOPTS", "BASHPID", "BASH_ALIASES", "BASH_ARGV0", "BASH_COMMAND", "BASH_LINENO", "BASH_SOURCE",
	"BASH_SUBSHELL", "DIRSTACK", "EPOCHREALTIME", "EPOCHSECONDS", "FUNCNAME", "LINENO", "PIPESTATUS", "RANDOM",
	"SECONDS", "SHELLOPTS", "SRANDOM",
}

func (sh *shell) compute(name string, attributes vars.Attributes) *vars.Variable {
	v := &vars.Variable{Attributes: attributes &^ vars.Dynamic, Assigned: true}
	switch name {
	case "FUNCNAME", "BASH_SOURCE", "BASH_LINENO", "PIPESTATUS", "DIRSTACK":
		values := sh.computeList(name)
		v.Attributes, v.Array, v.Assigned = v.Attributes|vars.Indexed, vars.NewArray(values), len(values) > 0
	case "BASH_ALIASES":
		v.Attributes, v.Table = v.Attributes|vars.Associative, &vars.Table{}
		for _, alias := range sortedKeys(sh.aliases.items) {
			v.Table.Set(alias, sh.aliases.items[alias])
		}
	case "_":
		v.SetText(sh.lastArgument)
	case "BASH_ARGV0":
		v.SetText(sh.name)
	case "SHELLOPTS", "BASHOPTS":
		v.SetText(sh.optionList(name == "BASHOPTS"))
	case "BASH_COMMAND":
		if sh.current != nil {
			v.SetText(sh.current.Summary())
		}
	case "EPOCHREALTIME":
		micros := strconv.FormatInt(time.Now().UnixMicro(), 10)
		v.SetText(micros[:len(micros)-6] + "." + micros[len(micros)-6:])
	default:
		v.SetNumber(sh.computeNumber(name))
	}
	return v
}

func (sh *shell) computeNumber(name string) int64 {
	switch name {
	case "BASHPID":
		return int64(sh.process.pid)
	case "BASH_SUBSHELL":
		return int64(sh.subshells)
	case "EPOCHSECONDS":
		return time.Now().Unix()
	case "LINENO":
		return int64(sh.line)
	case "SECONDS":
		return time.Now().Unix() - sh.started.Unix()
	case "RANDOM":
		return sh.random()
	}
	return int64(rand.Uint32())
}

// random is the minimal standard generator, folded as bash folds it, so that a seed gives the same numbers.
func (sh *shell) random() int64 {
	if sh.seed == 0 {
		sh.seed = 1 + rand.Uint32N(1<<31-2)
	}
	sh.seed = uint32(uint64(sh.seed) * 16807 % (1<<31 - 1))
	return int64((sh.seed>>16 ^ sh.seed&0xffff) & 0x7fff)
}

func (sh *shell) computeList(name string) (values []string) {
	switch name {
	case "DIRSTACK":
		return sh.directoryStack()
	case "PIPESTATUS":
		if sh.pipeStatus == nil {
			return []string{strconv.Itoa(sh.loneStatus)}
		}
		for _, status := range sh.pipeStatus {
			values = append(values, strconv.Itoa(status))
		}
		return values
	case "FUNCNAME":
		if sh.localScope() == 0 {
			return nil
		}
	}
	source, frames := sh.source, sh.frames()
	if sh.mode == "" { // a script's file is the outermost call
		frames = append(frames, &frame{name: "main"})
	}
	for _, f := range frames {
		switch name {
		case "FUNCNAME":
			values = append(values, f.name)
		case "BASH_LINENO":
			values = append(values, strconv.Itoa(f.line))
		default:
			values, source = append(values, source), f.source
		}
	}
	return values
}

// assignDynamic gives meaning to an assignment to a computed variable. Most ignore it.
func (sh *shell) assignDynamic(name, value string) {
	number, _ := parseInteger(value)
	switch name {
	case "RANDOM":
		if sh.seed = uint32(number); sh.seed == 0 {
			sh.seed = 123459876
		}
	case "SECONDS":
		sh.started = time.Unix(time.Now().Unix()-number, 0)
	case "BASH_ARGV0":
		sh.name = value
	}
}
