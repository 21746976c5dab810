package script

import (
	"strconv"
	"strings"
)

// printer lays out commands as bash's declare -f does.
type printer struct {
	strings.Builder
	indent int
	// documents wait for the end of the line.
	documents []*Redirect
}

// String returns the function as declare -f prints it.
func (f *Function) String() string {
	var p printer
	p.function(f)
	p.flushDocuments()
	return p.String()
}

// String returns the statement as BASH_COMMAND and jobs show it.
func (s *Statement) String() string {
	var p printer
	p.statement(s)
	return p.String()
}

func (p *printer) print(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

func either(condition bool, then, otherwise string) string {
	if condition {
		return then
	}
	return otherwise
}

func (p *printer) flushDocuments() {
	for _, redirect := range p.documents {
		p.print("\n", redirect.Document.Source, unquote(redirect.Target.Source))
	}
	if p.documents != nil {
		p.print("\n")
	}
	p.documents = nil
}

func (p *printer) newline(then string) {
	p.flushDocuments()
	p.print("\n", strings.Repeat("    ", p.indent), then)
}

func (p *printer) terminate(last *Statement) {
	if last.Background {
		p.print(" &")
	} else if p.documents == nil {
		p.print(";")
	}
}

func (p *printer) list(list List, terminated bool) {
	for i, statement := range list {
		if i > 0 && list[i-1].Background {
			p.print(" ")
		} else if i > 0 {
			p.newline("")
		}
		p.statement(statement)
		if terminated || i < len(list)-1 || statement.Background {
			p.terminate(statement)
		}
	}
}

// block prints an indented list, and the word that closes it.
func (p *printer) block(list List, terminated bool, closing string) {
	p.indent++
	p.newline("")
	p.list(list, terminated)
	p.indent--
	p.newline(closing)
}

func (p *printer) words(words []*Word, separator string) {
	for i, word := range words {
		if i > 0 {
			p.print(separator)
		}
		p.print(word.Source)
	}
}

func (p *printer) statement(s *Statement) {
	if s.Negated {
		p.print("! ")
	}
	p.command(s.Command)
	p.redirects(s.Redirects)
}

func (p *printer) command(command Command) {
	switch c := command.(type) {
	case *Simple:
		for i, assignment := range c.Assignments {
			p.print(assignment.Source)
			if i < len(c.Assignments)-1 || len(c.Words) > 0 {
				p.print(" ")
			}
		}
		p.words(c.Words, " ")
	case *Pipeline:
		p.joined(c.Stages, func(int) string { return " | " })
	case *Chain:
		p.joined(c.Links, func(i int) string { return either(c.Or[i], " || ", " && ") })
	case *Group:
		p.print("{ ")
		p.block(c.Body, false, "}")
	case *Subshell:
		p.print("( ")
		p.list(c.Body, false)
		p.print(" )")
	case *If:
		p.conditional(c)
	case *While:
		p.print(either(c.Until, "until ", "while "))
		p.list(c.Condition, true)
		p.print(" do")
		p.block(c.Body, true, "done")
	case *For:
		p.print(c.Head(), ";")
		p.newline("do")
		p.block(c.Body, true, "done")
	case *ArithmeticFor:
		p.print("for ((", c.Start.Source, "; ", c.Condition.Source, "; ", c.Step.Source, "))")
		p.newline("do")
		p.block(c.Body, true, "done")
	case *Case:
		p.selection(c)
	case *Function:
		p.print("function ")
		p.function(c)
	case *Arithmetic:
		p.print("((", c.Source, "))")
	case *Test:
		p.print("[[ ", c.String(), " ]]")
	case *Time:
		p.print("time ")
		if c.Posix {
			p.print("-p ")
		}
		if c.Body != nil {
			p.statement(c.Body)
		}
	case *Coprocess:
		p.print("coproc ", c.Name, " ")
		p.statement(c.Body)
	}
}

// Head returns the loop's first line.
func (f *For) Head() string {
	var p printer
	p.print(either(f.Select, "select ", "for "), f.Name, " in ")
	p.words(f.Words, " ")
	return p.String()
}

func (p *printer) joined(list List, after func(i int) string) {
	for i, statement := range list {
		p.statement(statement)
		if i < len(list)-1 {
			p.print(after(i))
		}
	}
}

func (p *printer) conditional(c *If) {
	p.print("if ")
	p.list(c.Condition, true)
	p.print(" then")
	if c.Else == nil {
		p.block(c.Then, true, "fi")
		return
	}
	p.block(c.Then, true, "else")
	p.block(c.Else, true, "fi")
}

func (p *printer) selection(c *Case) {
	p.print("case ", c.Subject.Source, " in ")
	p.indent++
	for _, arm := range c.Arms {
		p.newline("")
		p.words(arm.Patterns, " | ")
		p.print(")")
		if len(arm.Body) > 0 {
			p.block(arm.Body, false, arm.Terminator)
		} else {
			p.print("\n")
			p.newline(arm.Terminator)
		}
	}
	p.indent--
	p.newline("esac")
}

func (p *printer) function(f *Function) {
	p.print(f.Name, " () ")
	p.newline("{ ")
	if group, ok := f.Body.Command.(*Group); ok {
		p.block(group.Body, false, "}")
		p.redirects(f.Body.Redirects)
	} else {
		p.block(List{f.Body}, false, "}")
	}
}

func (p *printer) redirects(redirects []*Redirect) {
	for _, r := range redirects {
		p.print(" ")
		duplicates := r.Operator == ">&" || r.Operator == "<&"
		switch {
		case r.Variable != "":
			p.print("{", r.Variable, "}")
		case duplicates || r.Descriptor >= 0 && r.Descriptor != r.defaultDescriptor():
			p.print(strconv.Itoa(r.Destination()))
		}
		p.print(r.Operator)
		if r.Document != nil {
			p.documents = append(p.documents, r)
		} else if !duplicates {
			p.print(" ")
		}
		p.print(r.Target.Source)
	}
}

// defaultDescriptor returns the descriptor that the operator acts on if none is written.
func (r *Redirect) defaultDescriptor() int {
	if r.Operator[0] == '<' {
		return 0
	}
	return 1
}

// Destination returns the descriptor that is redirected.
func (r *Redirect) Destination() int {
	if r.Descriptor < 0 {
		return r.defaultDescriptor()
	}
	return r.Descriptor
}

// String returns the test without its brackets.
func (t *Test) String() string {
	switch {
	case t.Operator == "(":
		return "( " + t.X.String() + " )"
	case t.Operator == "!":
		return "! " + t.X.String()
	case t.Y != nil:
		return t.X.String() + " " + t.Operator + " " + t.Y.String()
	case t.Right != nil:
		return t.Left.Source + " " + t.Operator + " " + t.Right.Source
	}
	return t.Operator + " " + t.Left.Source
}

// Summary is [Statement.String], but of a loop or a case command only the head.
func (s *Statement) Summary() string {
	switch c := s.Command.(type) {
	case *For:
		return c.Head()
	case *ArithmeticFor:
		return "((" + c.Condition.Source + "))"
	case *Case:
		return "case " + c.Subject.Source + " in "
	}
	return strings.TrimPrefix(s.String(), "! ")
}
