// Command plainlint reports two ways of packing Go that the usual linters let pass. Give it the
// files to read. CONTRIBUTING.md has examples of both.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
)

func main() {
	status := 0
	files := token.NewFileSet()
	for _, name := range os.Args[1:] {
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(2)
		}
		inspect(file, func(at token.Pos, problem string) {
			fmt.Printf("%s: %s\n", files.Position(at), problem)
			status = 1
		})
	}
	os.Exit(status)
}

const (
	untestedStatement = "this statement makes nothing that is tested: put it on a line of its own"
	needlessElse      = "the branch before this one leaves: drop the else"
)

func inspect(file *ast.File, report func(at token.Pos, problem string)) {
	// An else is needed further down a chain, where an earlier branch may not leave.
	inChain := map[ast.Stmt]bool{}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.IfStmt:
			if node.Init != nil && !makesAnyOf(node.Init, node.Cond) {
				report(node.Init.Pos(), untestedStatement)
			}
			if node.Else != nil && !inChain[node] && leaves(node.Body) {
				report(node.Else.Pos(), needlessElse)
			}
			inChain[node.Else] = true
		case *ast.SwitchStmt:
			if node.Init != nil && !makesAnyOf(node.Init, testedBy(node)...) {
				report(node.Init.Pos(), untestedStatement)
			}
		}
	}
}

func testedBy(choice *ast.SwitchStmt) (tested []ast.Expr) {
	if choice.Tag != nil {
		tested = append(tested, choice.Tag)
	}
	for _, clause := range choice.Body.List {
		tested = append(tested, clause.(*ast.CaseClause).List...)
	}
	return tested
}

// makesAnyOf reports whether a statement sets something that occurs in one of the expressions.
func makesAnyOf(statement ast.Stmt, tested ...ast.Expr) bool {
	var made []string
	switch statement := statement.(type) {
	case *ast.AssignStmt:
		for _, target := range statement.Lhs {
			made = append(made, types.ExprString(target))
		}
	case *ast.IncDecStmt:
		made = append(made, types.ExprString(statement.X))
	}
	for _, whole := range tested {
		for node := range ast.Preorder(whole) {
			if part, ok := node.(ast.Expr); ok && slices.Contains(made, types.ExprString(part)) {
				return true
			}
		}
	}
	return false
}

// leaves reports whether a block ends with return, break, continue, goto or panic.
func leaves(block *ast.BlockStmt) bool {
	if len(block.List) == 0 {
		return false
	}
	switch last := block.List[len(block.List)-1].(type) {
	case *ast.ReturnStmt, *ast.BranchStmt:
		return true
	case *ast.ExprStmt:
		call, isCall := last.X.(*ast.CallExpr)
		return isCall && types.ExprString(call.Fun) == "panic"
	}
	return false
}
