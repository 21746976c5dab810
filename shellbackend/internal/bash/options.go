package bash

import (
	"errors"
	"slices"
	"strings"
)

// option is a switch of set or shopt: its place in optionTable.
type option uint8

// The options that change what the shell does. The others in the table concern a terminal.
const (
	allexport option = iota
	braceexpand
	errexit
	errtrace
	functrace
	hashall
	noclobber
	noexec
	noglob
	nounset
	physical
	pipefail
	posix
	verbose
	xtrace

	dotglob
	execfail
	expandAliases
	extdebug
	extglob
	failglob
	globskipdots
	globstar
	inheritErrexit
	lastpipe
	localvarInherit
	nocaseglob
	nocasematch
	nullglob
	patsubReplacement
	shiftVerbose
	sourcepath
	varredirClose
	xpgEcho
)

type optionRow struct {
	name string
	// letter is 0 for an option of shopt, and a blank for one that set knows only by name.
	letter byte
	on     bool
}

var optionTable = [...]optionRow{
	allexport: {"allexport", 'a', false}, braceexpand: {"braceexpand", 'B', true}, errexit: {"errexit", 'e', false},
	errtrace: {"errtrace", 'E', false}, functrace: {"functrace", 'T', false}, hashall: {"hashall", 'h', true},
	noclobber: {"noclobber", 'C', false}, noexec: {"noexec", 'n', false}, noglob: {"noglob", 'f', false},
	nounset: {"nounset", 'u', false}, physical: {"physical", 'P', false}, pipefail: {"pipefail", ' ', false},
	posix: {"posix", ' ', false}, verbose: {"verbose", 'v', false}, xtrace: {"xtrace", 'x', false},

	dotglob: {name: "dotglob"}, execfail: {name: "execfail"}, expandAliases: {name: "expand_aliases"},
	extdebug: {name: "extdebug"}, extglob: {name: "extglob"}, failglob: {name: "failglob"},
	globskipdots: {name: "globskipdots", on: true}, globstar: {name: "globstar"},
	inheritErrexit: {name: "inherit_errexit"}, lastpipe: {name: "lastpipe"},
	localvarInherit: {name: "localvar_inherit"}, nocaseglob: {name: "nocaseglob"}, nocasematch: {name: "nocasematch"},
	nullglob: {name: "nullglob"}, patsubReplacement: {name: "patsub_replacement", on: true},
	shiftVerbose: {name: "shift_verbose"}, sourcepath: {name: "sourcepath", on: true},
	varredirClose: {name: "varredir_close"}, xpgEcho: {name: "xpg_echo"},

	{"emacs", ' ', false}, {"histexpand", 'H', false}, {"history", ' ', false}, {"ignoreeof", ' ', false},
	{"interactive-comments", ' ', true}, {"keyword", 'k', false}, {"monitor", 'm', false}, {"nolog", ' ', false},
	{"notify", 'b', false}, {"onecmd", 't', false}, {"privileged", 'p', false}, {"vi", ' ', false},

	{name: "assoc_expand_once"}, {name: "autocd"}, {name: "cdable_vars"}, {name: "cdspell"}, {name: "checkhash"},
	{name: "checkjobs"}, {name: "checkwinsize", on: true}, {name: "cmdhist", on: true}, {name: "compat31"},
	{name: "compat32"}, {name: "compat40"}, {name: "compat41"}, {name: "compat42"}, {name: "compat43"},
	{name: "compat44"}, {name: "complete_fullquote", on: true}, {name: "direxpand"}, {name: "dirspell"},
	{name: "extquote", on: true}, {name: "force_fignore", on: true}, {name: "globasciiranges", on: true},
	{name: "gnu_errfmt"}, {name: "histappend"}, {name: "histreedit"}, {name: "histverify"},
	{name: "hostcomplete", on: true}, {name: "huponexit"}, {name: "interactive_comments", on: true},
	{name: "lithist"}, {name: "localvar_unset"}, {name: "login_shell"}, {name: "mailwarn"},
	{name: "no_empty_cmd_completion"}, {name: "noexpand_translation"}, {name: "progcomp", on: true},
	{name: "progcomp_alias"}, {name: "promptvars", on: true}, {name: "restricted_shell"},
}

// options has a bit for each option.
type options [2]uint64

func (s *options) has(o option) bool { return s[o>>6&1]&(1<<(o&63)) != 0 }

func (s *options) set(o option, on bool) {
	s[o>>6] &^= 1 << (o & 63)
	if on {
		s[o>>6] |= 1 << (o & 63)
	}
}

func defaultOptions() (s options) {
	for o := range optionTable {
		s.set(option(o), optionTable[o].on)
	}
	return s
}

func findOption(name string, ofShopt bool) (option, bool) {
	o := slices.IndexFunc(optionTable[:], func(row optionRow) bool { return row.name == name })
	return option(o), o >= 0 && ofShopt == (optionTable[o].letter == 0)
}

func optionByLetter(letter byte) (option, bool) {
	o := slices.IndexFunc(optionTable[:], func(row optionRow) bool { return row.letter == letter })
	return option(o), o >= 0 && letter > ' '
}

// optionNames returns the names that set or shopt knows, sorted.
func optionNames(ofShopt bool) (names []string) {
	for _, row := range optionTable {
		if ofShopt == (row.letter == 0) {
			names = append(names, row.name)
		}
	}
	slices.Sort(names)
	return names
}

func (sh *shell) optionIsOn(name string, ofShopt bool) bool {
	o, ok := findOption(name, ofShopt)
	return ok && sh.options.has(o)
}

// optionList is SHELLOPTS or BASHOPTS.
func (sh *shell) optionList(ofShopt bool) string {
	off := func(name string) bool { return !sh.optionIsOn(name, ofShopt) }
	return strings.Join(slices.DeleteFunc(optionNames(ofShopt), off), ":")
}

// optionLetters is $-.
func (sh *shell) optionLetters() string {
	var letters []byte
	for _, letter := range []byte("abefhikmnptuvxBCEHPT") {
		if o, ok := optionByLetter(letter); ok && sh.options.has(o) || letter == 'i' && sh.interactive {
			letters = append(letters, letter)
		}
	}
	return string(letters) + sh.mode
}

// setOption fails for an option that would change the language and is not supported.
func (sh *shell) setOption(o option, on bool) error {
	name := optionTable[o].name
	if on && (name == "keyword" || name == "onecmd") {
		return errors.New(name + ": option is not supported")
	}
	sh.options.set(o, on)
	switch {
	case o == posix:
		sh.options.set(expandAliases, on || sh.interactive)
	case o == extdebug:
		sh.options.set(functrace, on)
		sh.options.set(errtrace, on)
	case on && (name == "vi" || name == "emacs"):
		other, _ := findOption(map[string]string{"vi": "emacs", "emacs": "vi"}[name], false)
		sh.options.set(other, false)
	}
	return nil
}

func (sh *shell) printOption(name string, ofShopt, reusable bool) {
	state, shoptFlag, setFlag := "off", "-u", "+o"
	if sh.optionIsOn(name, ofShopt) {
		state, shoptFlag, setFlag = "on", "-s", "-o"
	}
	switch {
	case !reusable:
		sh.printf("%-15s\t%s\n", name, state)
	case ofShopt:
		sh.print("shopt ", shoptFlag, " ", name, "\n")
	default:
		sh.print("set ", setFlag, " ", name, "\n")
	}
}

func (sh *shell) setBuiltin(args []string) int {
	if len(args) == 0 {
		sh.listAssignments()
		return 0
	}
	for len(args) > 0 && args[0] != "" && strings.Contains("-+", args[0][:1]) {
		word := args[0]
		args = args[1:]
		if word == "--" {
			sh.arguments = args
			return 0
		}
		if word == "-" {
			sh.options.set(xtrace, false)
			sh.options.set(verbose, false)
			break
		}
		for _, letter := range []byte(word[1:]) { // bash sets none if one is wrong
			if _, known := optionByLetter(letter); !known && letter != 'o' {
				sh.failf("%c%c: invalid option", word[0], letter)
				return sh.usage()
			}
		}
		for _, letter := range []byte(word[1:]) {
			o, _ := optionByLetter(letter)
			if letter == 'o' && (len(args) == 0 || args[0] == "" || strings.Contains("-+", args[0][:1])) {
				for _, name := range optionNames(false) {
					sh.printOption(name, false, word[0] == '+')
				}
				continue
			}
			if letter == 'o' {
				var known bool
				if o, known = findOption(args[0], false); !known {
					sh.failf("%s: invalid option name", args[0])
					return statusUsage
				}
				args = args[1:]
			}
			if err := sh.setOption(o, word[0] == '-'); err != nil {
				sh.failf("%s", err)
				return statusUsage
			}
		}
	}
	if len(args) > 0 {
		sh.arguments = args
	}
	return 0
}

func (sh *shell) shoptBuiltin(args []string) (status int) {
	flags, names, ok := sh.parseFlags(args, "psuoq")
	if !ok {
		return statusUsage
	}
	if flags.has('s') && flags.has('u') {
		return sh.failf("cannot set and unset shell options simultaneously")
	}
	ofShopt, changes := !flags.has('o'), flags.has('s') || flags.has('u')
	if len(names) == 0 {
		for _, name := range optionNames(ofShopt) {
			if !flags.has('q') && (!changes || sh.optionIsOn(name, ofShopt) == flags.has('s')) {
				sh.printOption(name, ofShopt, flags.has('p'))
			}
		}
	}
	for _, name := range names {
		switch o, known := findOption(name, ofShopt); {
		case !known && ofShopt:
			status = sh.failf("%s: invalid shell option name", name)
		case !known:
			status = sh.failf("%s: invalid option name", name)
		case changes:
			if err := sh.setOption(o, flags.has('s')); err != nil {
				status = sh.failf("%s", err)
			}
		default:
			status = max(status, statusOf(sh.options.has(o)))
			if !flags.has('q') {
				sh.printOption(name, ofShopt, flags.has('p'))
			}
		}
	}
	return status
}
