package script

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// seek moves the scanner to a position of mvdan's tree.
func (p *Parser) seek(position syntax.Pos) *Parser {
	p.at = min(int(position.Offset()), len(p.text))
	return p
}

func (p *Parser) list(statements []*syntax.Stmt) List {
	list := make(List, len(statements))
	for i, statement := range statements {
		list[i] = p.statement(statement)
	}
	return list
}

func (p *Parser) statement(from *syntax.Stmt) *Statement {
	if from == nil {
		return nil
	}
	from = liftFunction(from)
	statement := &Statement{Negated: from.Negated, Background: from.Background, Line: p.lineOf(p.seek(from.Position).at)}
	statement.Command = p.command(from.Cmd)
	if call, ok := from.Cmd.(*syntax.CallExpr); ok {
		statement.Line = p.lineOf(p.seek(lineMark(call)).at)
	}
	for _, redirect := range from.Redirs {
		statement.Redirects = append(statement.Redirects, p.redirect(redirect))
	}
	return statement
}

// lineMark returns the place whose line bash gives to a simple command that spans several: how far
// it had read when it knew that this was one.
func lineMark(call *syntax.CallExpr) syntax.Pos {
	if len(call.Assigns) > 0 {
		return call.Assigns[0].End()
	}
	return call.Args[min(1, len(call.Args)-1)].End()
}

// liftFunction mends "f() { a; } && b", all of which mvdan's parser takes for the function's body.
func liftFunction(from *syntax.Stmt) *syntax.Stmt {
	function, ok := from.Cmd.(*syntax.FuncDecl)
	if !ok {
		return from
	}
	whole := function.Body
	first := &whole
	for joint, ok := whole.Cmd.(*syntax.BinaryCmd); ok; joint, ok = joint.X.Cmd.(*syntax.BinaryCmd) {
		first = &joint.X
	}
	if first == &whole {
		return from
	}
	function.Body, *first = *first, &syntax.Stmt{Position: from.Position, Cmd: function}
	whole.Background = from.Background
	return whole
}

func (p *Parser) command(from syntax.Command) Command {
	switch from := from.(type) {
	case nil:
		return &Simple{}
	case *syntax.CallExpr:
		return p.simple(slices.Concat(positions(from.Assigns), positions(from.Args)))
	case *syntax.DeclClause:
		return p.simple(append([]syntax.Pos{from.Pos()}, positions(from.Args)...))
	case *syntax.LetClause: // to bash, let is an ordinary command
		p.hide(p.seek(from.Let).at, p.at+1, filler)
		panic(errEdited)
	case *syntax.BinaryCmd:
		return p.binary(from)
	case *syntax.Block:
		return &Group{Body: p.list(from.Stmts)}
	case *syntax.Subshell:
		return &Subshell{Body: p.list(from.Stmts)}
	case *syntax.IfClause:
		return p.conditional(from)
	case *syntax.WhileClause:
		return &While{Until: from.Until, Condition: p.list(from.Cond), Body: p.list(from.Do)}
	case *syntax.ForClause:
		return p.loop(from)
	case *syntax.CaseClause:
		return p.selection(from)
	case *syntax.FuncDecl:
		return p.function(from)
	case *syntax.ArithmCmd:
		return p.arithmetic(p.text[from.Left.Offset()+2 : from.Right.Offset()])
	case *syntax.TestClause:
		return p.seek(from.Left).test()
	case *syntax.TimeClause:
		return &Time{Posix: from.PosixFormat, Body: p.statement(from.Stmt)}
	case *syntax.CoprocClause:
		name := "COPROC"
		if from.Name != nil {
			name = p.seek(from.Name.Pos()).word().Source
		}
		return &Coprocess{Name: name, Body: p.statement(from.Stmt)}
	}
	panic(p.unexpectedAt(p.seek(from.Pos()).at))
}

func positions[N syntax.Node](nodes []N) []syntax.Pos {
	starts := make([]syntax.Pos, len(nodes))
	for i, node := range nodes {
		starts[i] = node.Pos()
	}
	return starts
}

func (p *Parser) words(from []*syntax.Word) []*Word {
	words := make([]*Word, len(from))
	for i, word := range from {
		words[i] = p.seek(word.Pos()).word()
		if strings.HasPrefix(p.rest(), "(") {
			panic(p.unexpectedAt(p.at))
		}
	}
	return words
}

// simple scans the words of a simple command, from where each starts.
func (p *Parser) simple(starts []syntax.Pos) *Simple {
	simple := &Simple{}
	end := 0
	for _, position := range starts {
		start := p.seek(position).at
		if start < end {
			continue
		}
		if len(simple.Words) == 0 {
			if p.take("!(") { // a negated subshell, which mvdan's parser takes for a pattern
				p.replace(start+1, start+1, " ")
				panic(errEdited)
			}
			if assignment := p.assignment(); assignment != nil {
				simple.Assignments, end = append(simple.Assignments, assignment), p.at
				continue
			}
		}
		word := p.argument()
		end = p.at
		if len(simple.Words) == 0 || p.followsAlias(start) {
			p.expandAlias(word, start)
		}
		if a := word.Assignment; a != nil && a.Value == nil && !takesArrays(simple.Words[0].Source) {
			panic(p.unexpectedAt(start + strings.Index(a.Source, "=(") + 1))
		}
		simple.Words = append(simple.Words, word)
	}
	return simple
}

func takesArrays(name string) bool { return isDeclaration(name) || name == "eval" || name == "alias" }

func isPipe(operator syntax.BinCmdOperator) bool {
	return operator == syntax.Pipe || operator == syntax.PipeAll
}

// binary flattens a pipeline or a chain, which mvdan's parser nests to the left.
func (p *Parser) binary(from *syntax.BinaryCmd) Command {
	joints := []*syntax.BinaryCmd{from}
	for {
		left := joints[len(joints)-1].X
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(inner.Op) != isPipe(from.Op) || left.Negated {
			break
		}
		joints = append(joints, inner)
	}
	slices.Reverse(joints)
	links, or := List{p.statement(joints[0].X)}, []bool{}
	for i, joint := range joints {
		if joint.Op == syntax.PipeAll {
			both := &Redirect{Operator: ">&", Descriptor: 2, Target: ParseWord("1")}
			links[i].Redirects = append(links[i].Redirects, both)
		}
		links, or = append(links, p.statement(joint.Y)), append(or, joint.Op == syntax.OrStmt)
	}
	if isPipe(from.Op) {
		return &Pipeline{Stages: links}
	}
	return &Chain{Links: links, Or: or}
}

func (p *Parser) conditional(from *syntax.IfClause) *If {
	clause := &If{Condition: p.list(from.Cond), Then: p.list(from.Then)}
	if other := from.Else; other != nil && other.ThenPos.IsValid() {
		line := p.lineOf(p.seek(other.Position).at)
		clause.Else = List{{Command: p.conditional(other), Line: line}}
	} else if other != nil {
		clause.Else = p.list(other.Then)
	}
	return clause
}

func (p *Parser) loop(from *syntax.ForClause) Command {
	if head, ok := from.Loop.(*syntax.CStyleLoop); ok {
		clauses := splitClauses(p.text[head.Lparen.Offset()+2 : head.Rparen.Offset()])
		if len(clauses) != 3 {
			p.fail("syntax error: arithmetic expression required")
		}
		for i, clause := range clauses {
			if clauses[i] = strings.TrimLeft(clause, " \t\n"); clauses[i] == "" {
				clauses[i] = "1"
			}
		}
		return &ArithmeticFor{
			Start: p.arithmetic(clauses[0]), Condition: p.arithmetic(clauses[1]), Step: p.arithmetic(clauses[2]),
			Body: p.list(from.Do),
		}
	}
	head := from.Loop.(*syntax.WordIter)
	loop := &For{Select: from.Select, Name: p.seek(head.Name.Pos()).word().Source, Words: p.words(head.Items)}
	if !head.InPos.IsValid() {
		loop.Words = []*Word{ParseWord(`"$@"`)}
	}
	loop.Body = p.list(from.Do)
	return loop
}

func (p *Parser) selection(from *syntax.CaseClause) *Case {
	selection := &Case{Subject: p.seek(from.Word.Pos()).word()}
	for _, item := range from.Items {
		selection.Arms = append(selection.Arms,
			Arm{Patterns: p.words(item.Patterns), Body: p.list(item.Stmts), Terminator: item.Op.String()})
	}
	return selection
}

func (p *Parser) function(from *syntax.FuncDecl) *Function {
	switch from.Body.Cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause, *syntax.FuncDecl, *syntax.BinaryCmd:
		panic(p.unexpectedAt(p.seek(from.Body.Position).at))
	}
	if from.Name == nil {
		panic(p.unexpectedAt(p.seek(from.Position).at))
	}
	name := p.seek(from.Name.Pos()).rest()
	return &Function{Name: name[:strings.IndexAny(name+" ", metacharacters)], Body: p.statement(from.Body)}
}

func (p *Parser) redirect(from *syntax.Redirect) *Redirect {
	redirect := &Redirect{Operator: from.Op.String(), Descriptor: -1, Target: p.seek(from.Word.Pos()).word()}
	if from.N != nil {
		var err error
		if name, ok := strings.CutPrefix(from.N.Value, "{"); ok {
			redirect.Variable = strings.TrimSuffix(name, "}")
		} else if redirect.Descriptor, err = strconv.Atoi(from.N.Value); err != nil {
			p.fail(from.N.Value + ": file descriptor out of range")
		}
	}
	if from.Op == syntax.Hdoc || from.Op == syntax.DashHdoc {
		redirect.Document = p.document(from, redirect.Target.Source)
	}
	return redirect
}
