// Package script turns bash source into the tree that the executor runs.
//
// The structure of commands comes from mvdan's parser. Words are scanned here, from the source,
// because bash leaves their insides unjudged until they are expanded, and scans more of them at
// run time (subscripts, prompts, the results of brace expansion). A tree is never changed once it
// is built, so concurrent subshells share it.
package script

// List is a sequence of statements.
type List []*Statement

// Statement is a command with its redirections.
type Statement struct {
	Command             Command
	Redirects           []*Redirect
	Negated, Background bool
	Line                int
}

// Command is one of the types below.
type Command interface{ command() }

type (
	// Simple is a command's assignments and words.
	Simple struct {
		Assignments []*Assignment
		Words       []*Word
	}
	// Pipeline is two or more stages.
	Pipeline struct{ Stages List }
	// Chain joins statements with && and ||. Or[i] is the operator after Links[i].
	Chain struct {
		Links List
		Or    []bool
	}
	// Group is { list; }.
	Group struct{ Body List }
	// Subshell is ( list ).
	Subshell struct{ Body List }
	// If holds an elif as an If in Else.
	If struct{ Condition, Then, Else List }
	// While is a while or until loop.
	While struct {
		Until           bool
		Condition, Body List
	}
	// For is a for or select loop over words.
	For struct {
		Select bool
		Name   string
		Words  []*Word
		Body   List
	}
	// ArithmeticFor is for ((start; condition; step)).
	ArithmeticFor struct {
		Start, Condition, Step *Arithmetic
		Body                   List
	}
	// Case is a case command.
	Case struct {
		Subject *Word
		Arms    []Arm
	}
	// Function is a function's definition.
	Function struct {
		Name string
		Body *Statement
	}
	// Test is [[ ]], or a part of one. Operator is "&&", "||", "!" or "(" over X and Y, or that of
	// a test over Left and Right.
	Test struct {
		Operator    string
		X, Y        *Test
		Left, Right *Word
	}
	// Time is the time keyword. Body may be nil.
	Time struct {
		Posix bool
		Body  *Statement
	}
	// Coprocess is the coproc keyword.
	Coprocess struct {
		Name string
		Body *Statement
	}
)

func (*Simple) command()        {}
func (*Pipeline) command()      {}
func (*Chain) command()         {}
func (*Group) command()         {}
func (*Subshell) command()      {}
func (*If) command()            {}
func (*While) command()         {}
func (*For) command()           {}
func (*ArithmeticFor) command() {}
func (*Case) command()          {}
func (*Function) command()      {}
func (*Test) command()          {}
func (*Time) command()          {}
func (*Coprocess) command()     {}
func (*Arithmetic) command()    {}

// Arm is one branch of a [Case]. Terminator is ";;", ";&" or ";;&".
type Arm struct {
	Patterns   []*Word
	Body       List
	Terminator string
}

// Redirect is a redirection.
type Redirect struct {
	Operator string
	// Descriptor is -1 if none was written. Variable is the name in {name}>file.
	Descriptor int
	Variable   string
	Target     *Word
	// Document is the body of a here-document, whose delimiter is Target.
	Document *Word
}

// Assignment is name=value, or an element of an array literal, which has no name.
type Assignment struct {
	Source    string
	Name      string
	Subscript *Subscript
	Append    bool
	// Value is nil for an array literal.
	Value    *Word
	Elements []*Assignment
}
