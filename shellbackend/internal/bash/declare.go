package bash

import (
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

const arrayKinds = vars.Indexed | vars.Associative

// declaring is what one call of declare, local, export or readonly asks for.
type declaring struct {
	add, remove vars.Attributes
	// scope is where names are bound, or visibleScope for wherever they already are.
	scope   int
	inherit bool
}

const visibleScope = -1

func attributesOf(letters string) (attributes vars.Attributes) {
	for _, letter := range []byte(letters) {
		if i := strings.IndexByte(vars.Letters, letter); i >= 0 {
			attributes |= 1 << i
		}
	}
	return attributes
}

func (sh *shell) localBuiltin(args []string) int {
	if sh.localScope() == 0 {
		return sh.failf("can only be used in a function")
	}
	return sh.declareBuiltin(args)
}

func (sh *shell) declareBuiltin(args []string) int {
	flags, args, ok := sh.parseFlags(args, "+aAcfFgiIlnprtux")
	if !ok {
		return statusUsage
	}
	d := declaring{
		add: attributesOf(flags.letters), remove: attributesOf(flags.removed), scope: sh.localScope(),
		inherit: flags.has('I') || sh.options.has(localvarInherit),
	}
	if flags.has('g') {
		d.scope = 0
	} else if d.scope == 0 {
		d.scope = visibleScope
	}
	switch {
	case flags.has('f') || flags.has('F'):
		return sh.declareFunctions(args, d, flags)
	case len(args) == 0 && flags.letters == "" && sh.builtin != "local":
		sh.listAssignments()
	case len(args) == 0:
		sh.listDeclarations(d.add, sh.builtin == "local")
	case flags.has('p'):
		return sh.printDeclarations(args)
	}
	return sh.declareAll(args, d)
}

func (sh *shell) exportBuiltin(args []string) int { return sh.mark(args, vars.Exported) }

func (sh *shell) readonlyBuiltin(args []string) int { return sh.mark(args, vars.Readonly) }

// mark is export and readonly, which make no locals.
func (sh *shell) mark(args []string, attribute vars.Attributes) int {
	flags, args, ok := sh.parseFlags(args, "aAfnp")
	if !ok {
		return statusUsage
	}
	d := declaring{add: attributesOf(flags.letters)&arrayKinds | attribute, scope: visibleScope}
	if flags.has('n') {
		d.add, d.remove = d.add&^attribute, attribute&vars.Exported
	}
	if flags.has('f') {
		return sh.declareFunctions(args, d, flags)
	}
	if len(args) == 0 {
		sh.listDeclarations(d.add, false)
	}
	return sh.declareAll(args, d)
}

func (sh *shell) marksOnly() bool { return sh.builtin == "export" || sh.builtin == "readonly" }

func (sh *shell) declareAll(args []string, d declaring) (status int) {
	literals := sh.literals
	for i, arg := range args {
		elements, isLiteral := literals[len(args)-i]
		if arg == "-" && sh.builtin == "local" {
			sh.keepOptions()
		} else if !sh.declare(arg, d, elements, isLiteral) {
			status = 1
		}
	}
	return status
}

// declare handles one argument: a name, or an assignment whose value may be an array literal.
func (sh *shell) declare(arg string, d declaring, elements []element, isLiteral bool) bool {
	name, subscript, rest := script.SplitReference(arg)
	rest, extend := strings.CutPrefix(rest, "+")
	value, assigns := strings.CutPrefix(rest, "=")
	if name == "" || !assigns && (rest != "" || extend) || subscript != nil && sh.marksOnly() {
		sh.invalidName(arg)
		return false
	}
	if d.add&vars.Nameref != 0 && !sh.checkNameref(name, value, assigns, d) {
		return false
	}
	if subscript != nil && d.add&arrayKinds == 0 && !sh.lookup(name).Is(arrayKinds) {
		d.add |= vars.Indexed
	} else if sh.marksOnly() && !assigns {
		d.add &^= arrayKinds
	}
	to, ok := sh.bind(name, d)
	if !ok || !sh.applyAttributes(&to, d, assigns) {
		return false
	}
	if subscript != nil {
		to.subscript = subscript
	}
	asArray := d.add&arrayKinds != 0 || to.variable.Is(arrayKinds) && !sh.marksOnly() && subscript == nil
	if !isLiteral && asArray && strings.HasPrefix(value, "(") && strings.HasSuffix(value, ")") {
		written, err := script.ParseArray(value)
		if err != nil {
			return sh.rejectf("%s", err)
		}
		elements, isLiteral, to.subscript = sh.expandElements(written, to.variable.Is(vars.Associative)), true, nil
	}
	if isLiteral {
		ok = sh.storeElements(sh.refresh(to), elements, extend)
	} else if assigns {
		if sh.marksOnly() && sh.options.has(xtrace) {
			sh.trace(arg[:len(arg)-len(value)] + traceValue(value))
		}
		ok = sh.store(to, value, extend)
	}
	if d.add&vars.Readonly != 0 {
		sh.vars.EditFound(to.name, sh.refresh(to).variable).Attributes |= vars.Readonly
	}
	return ok
}

func (sh *shell) checkNameref(name, value string, assigns bool, d declaring) bool {
	if v := sh.vars.Get(name); !assigns && v != nil && (d.scope <= 0 || v.Scope() == d.scope) {
		value, assigns = v.Text()
	}
	if referred, _, rest := script.SplitReference(value); assigns && (referred == "" || rest != "") {
		return sh.rejectf("`%s': invalid variable name for name reference", value)
	}
	if value == name && d.scope <= 0 {
		return sh.rejectf("%s: nameref variable self references not allowed", name)
	}
	return true
}

// bind finds or makes the variable that a declaration is about.
func (sh *shell) bind(name string, d declaring) (target, bool) {
	to := target{name: name, variable: sh.vars.Get(name)}
	if temporary := to.variable; temporary.Is(vars.Temporary) && temporary.Scope() > sh.localScope() &&
		(d.scope > 0 || d.add&(vars.Exported|vars.Readonly) != 0) { // x=1 export x outlasts the command
		value, _ := temporary.Text()
		sh.vars.Remove(name, temporary.Scope())
		to, ok := sh.bind(name, d)
		ok = ok && sh.store(to, value, false)
		return sh.refresh(to), ok
	}
	if d.scope != visibleScope {
		to.variable = sh.vars.GetIn(name, d.scope)
	}
	if outer := to.variable; d.scope > 0 && (outer == nil || outer.Scope() != d.scope) {
		if outer.Is(vars.Readonly) && outer.Scope() == 0 {
			return to, sh.rejectf("%s: readonly variable", name)
		}
		if outer.Is(vars.Temporary) && sh.frame.prefixed && outer.Scope() == d.scope-1 {
			sh.vars.Remove(name, d.scope-1) // the local takes its place
		}
		to.variable = sh.vars.Bind(name, d.scope)
		if outer != nil && (d.inherit || outer.Is(vars.Temporary)) {
			to.variable.CopyFrom(outer)
			to.variable.Attributes &^= vars.Temporary
		} else if outer != nil {
			to.variable.Attributes = outer.Attributes & vars.Exported
		}
		sh.changed(name)
		return to, true
	}
	if (d.add|d.remove)&vars.Nameref == 0 {
		to = sh.follow(to)
	}
	return to, to.name != ""
}

// applyAttributes gives all but Readonly, which must wait for the value.
func (sh *shell) applyAttributes(to *target, d declaring, assigns bool) bool {
	switch v := to.variable; {
	case v.Is(vars.Readonly) && assigns && sh.marksOnly():
		return sh.writable(*to)
	case v.Is(vars.Readonly) && (assigns || d.remove&vars.Readonly != 0):
		return sh.rejectf("%s: readonly variable", to.name)
	case v.Is(d.remove & arrayKinds):
		return sh.rejectf("%s: cannot destroy array variables in this way", to.name)
	case v.Is(vars.Indexed) && d.add&vars.Associative != 0:
		return sh.rejectf("%s: cannot convert indexed to associative array", to.name)
	case v.Is(vars.Associative) && d.add&arrayKinds == vars.Indexed:
		return sh.rejectf("%s: cannot convert associative to indexed array", to.name)
	case v.Is(arrayKinds) && d.add&vars.Nameref != 0:
		return sh.rejectf("%s: reference variable cannot be an array", to.name)
	}
	v := sh.vars.EditFound(to.name, to.variable)
	if d.add&vars.Associative != 0 {
		v.MakeArray(vars.Associative)
	} else if d.add&vars.Indexed != 0 {
		v.MakeArray(vars.Indexed)
	}
	const cases = vars.Lower | vars.Upper | vars.Capitalized
	if d.add&cases != 0 {
		v.Attributes &^= cases
	}
	to.variable, v.Attributes = v, (v.Attributes|d.add&^(vars.Readonly|arrayKinds))&^d.remove
	return true
}

func (sh *shell) declareFunctions(names []string, d declaring, flags flags) (status int) {
	listing := len(names) == 0
	if listing {
		names = sortedKeys(sh.functions.items)
	}
	for _, name := range names {
		switch f := sh.functions.items[name]; {
		case f == nil && sh.marksOnly():
			status = sh.failf("%s: not a function", name)
		case f == nil && flags.has('p'):
			status = sh.failf("%s: not found", name)
		case f == nil:
			status = 1
		case !listing && d.add|d.remove != 0:
			changed := *f
			changed.attributes = (f.attributes | d.add) &^ (d.remove &^ vars.Readonly)
			sh.functions.edit()[name] = &changed
		case f.attributes&d.add != d.add:
		case flags.has('F') && !listing && !flags.has('p') && sh.options.has(extdebug):
			sh.printf("%s %d %s\n", name, f.line, f.source)
		case flags.has('F') && !listing && !flags.has('p'):
			sh.print(name, "\n")
		default:
			if !flags.has('F') {
				sh.print(f.String(), "\n")
			}
			if flags.has('F') || listing && f.attributes != 0 {
				sh.print("declare -f", f.attributes.String(), " ", name, "\n")
			}
		}
	}
	return status
}
