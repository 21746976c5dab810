package bash

import (
	"strconv"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/arith"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/script"
	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

// calculate returns an expression's value. An error gives up the line.
func (sh *shell) calculate(a *script.Arithmetic) int64 {
	if a.Compiled != nil {
		return a.Compiled.Evaluate((*calculator)(sh))
	}
	return sh.evaluate(sh.text(a.Word))
}

// maxEvaluations bounds variables whose values are expressions that name each other.
const maxEvaluations = 1024

// evaluate is calculate for text that has been expanded.
func (sh *shell) evaluate(text string) int64 {
	if number, ok := arith.Decimal(text); ok || text == "" {
		return number
	}
	sh.checkAlive()
	sh.evaluations++
	weight := 1 + len(text)/2 // the deepest that its tree can be
	sh.nesting += min(weight, maxNesting/4)
	defer func() { sh.evaluations, sh.nesting = sh.evaluations-1, sh.nesting-min(weight, maxNesting/4) }()
	if sh.evaluations > maxEvaluations || sh.nesting > maxNesting {
		(*calculator)(sh).Fail(&arith.Error{Source: text, Problem: "expression recursion level exceeded", Token: text})
	}
	return arith.Compile(text).Evaluate((*calculator)(sh))
}

// failedCalculation is the panic that an error in ((, let or [[ ends with, in place of the line.
type failedCalculation struct{}

// calculating runs work for a command that a faulty expression merely fails, and reports success.
func (sh *shell) calculating(name string, work func()) (ok bool) {
	outer := sh.calculator
	sh.calculator = name
	defer func() {
		sh.calculator = outer
		if !ok {
			if cause := recover(); cause != (failedCalculation{}) {
				panic(cause)
			}
		}
	}()
	work()
	return true
}

// arithmeticCommand evaluates ((…)).
func (sh *shell) arithmeticCommand(a *script.Arithmetic) (value int64, ok bool) {
	text := a.Source
	if a.Compiled == nil {
		text = sh.text(a.Word)
	}
	if sh.options.has(xtrace) {
		sh.trace("(( " + text + " ))")
	}
	ok = sh.calculating("((", func() {
		if a.Compiled != nil {
			value = a.Compiled.Evaluate((*calculator)(sh))
		} else {
			value = sh.evaluate(text)
		}
	})
	return value, ok
}

func (sh *shell) letBuiltin(args []string) int {
	if args = skipDashes(args); len(args) == 0 {
		return sh.failf("expression expected")
	}
	var value int64
	return statusOf(sh.calculating("let", func() {
		for _, arg := range args {
			value = sh.evaluate(arg)
		}
	}) && value != 0)
}

// calculator is a shell as an expression sees it.
type calculator shell

func (c *calculator) Fail(err *arith.Error) {
	if sh := (*shell)(c); sh.calculator == "" {
		sh.warnf("%s", err)
	} else {
		sh.warnf("%s: %s", sh.calculator, err)
	}
	c.giveUp()
}

func (c *calculator) giveUp() {
	if c.calculator != "" {
		panic(failedCalculation{})
	}
	panic(unwinding{toLine, 1})
}

// Locate leaves the key itself, or the index in decimal, as the subscript.
func (c *calculator) Locate(reference arith.Reference) arith.Reference {
	sh := (*shell)(c)
	plain := script.IsName(reference.Subscript) || isDigits(reference.Subscript)
	switch table := sh.lookup(reference.Name).Is(vars.Associative); {
	case table && !plain:
		reference.Subscript = sh.text(script.ParseWord(reference.Subscript))
	case table:
	case plain:
		reference.Subscript = strconv.FormatInt(sh.evaluateName(reference.Subscript), 10)
	case reference.Subscript == "@" || reference.Subscript == "*" || reference.Subscript == "":
		sh.warnf("%s[%s]: bad array subscript", reference.Name, reference.Subscript)
		reference.Subscript = "-1"
	default:
		sh.nest()
		reference.Subscript = strconv.FormatInt(sh.calculateSubscript(script.ParseArithmetic(reference.Subscript)), 10)
		sh.nesting--
	}
	return reference
}

// evaluateName is evaluate for a name or a number.
func (sh *shell) evaluateName(text string) int64 {
	if script.IsName(text) {
		return (*calculator)(sh).Load(arith.Reference{Name: text})
	}
	return sh.evaluate(text)
}

// position returns the index of a located reference, which is negative if there is no such element.
func position(v *vars.Variable, reference arith.Reference) int64 {
	index, _ := strconv.ParseInt(reference.Subscript, 10, 64)
	if index < 0 && v.Is(vars.Indexed) {
		index += v.Array.End()
	}
	return index
}

func (c *calculator) Load(reference arith.Reference) int64 {
	sh := (*shell)(c)
	to := sh.resolve(reference.Name, nil)
	v := sh.readable(to)
	if (v == nil || !v.Assigned) && sh.options.has(nounset) {
		sh.fatal("%s: unbound variable", reference.Name)
	}
	var text string
	switch {
	case v == nil:
	case to.subscript != nil:
		text, _ = sh.read(to)
	case !reference.Indexed || !v.Is(vars.Indexed|vars.Associative) && reference.Subscript == "0":
		if number, ok := v.Number(); ok {
			return number
		}
		text, _ = v.Text()
	case v.Is(vars.Associative):
		text, _ = v.Table.Get(reference.Subscript)
	case v.Is(vars.Indexed):
		text, _ = v.Array.Get(position(v, reference))
	}
	return sh.evaluate(text)
}

func (c *calculator) Store(reference arith.Reference, value int64) {
	sh := (*shell)(c)
	to := sh.resolve(reference.Name, nil)
	const unusual = vars.Indexed | vars.Associative | vars.Dynamic | vars.Nameref
	switch v := to.variable; {
	case !sh.writable(to):
		c.giveUp()
	case !reference.Indexed && to.subscript == nil && !v.Is(unusual):
		sh.edit(to).SetNumber(value)
		sh.changed(to.name)
		return
	case !reference.Indexed:
		sh.store(to, strconv.FormatInt(value, 10), false)
	case v.Is(vars.Associative) && reference.Subscript == "":
		sh.warnf("%s[]: bad array subscript", reference.Name)
	case v.Is(vars.Associative):
		sh.storeKey(to, reference.Subscript, element{value: strconv.FormatInt(value, 10)})
	case position(v, reference) < 0:
		sh.warnf("%s[%s]: bad array subscript", reference.Name, reference.Subscript)
	default:
		sh.storeIndex(to, position(v, reference), element{value: strconv.FormatInt(value, 10)})
	}
	sh.checkMemory()
}
