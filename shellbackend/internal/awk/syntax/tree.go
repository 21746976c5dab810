// Package syntax turns the text of an awk program into a tree.
package syntax

// Source is one piece of a program: a file, or text from the command line, which has no name.
type Source struct {
	Name, Text string
}

// Position is a line of a source.
type Position struct {
	Source *Source
	Line   int
}

// Program is a whole program. The actions of each kind are in source order.
type Program struct {
	Begin, End, BeginFile, EndFile []Block
	Rules                          []Rule
	Functions                      map[string]*Function
	// Warnings are complaints that do not stop the program.
	Warnings []*Error
}

// Rule is a pattern, or a range from Pattern to Until, and its action. A nil Pattern always matches.
type Rule struct {
	Position
	Pattern, Until Expression
	Action         Block
}

// Function is a user's function.
type Function struct {
	Name       string
	Parameters []string
	Body       Block
}

// Block is a list of statements.
type Block []Line

// Line is a statement and where it starts.
type Line struct {
	Position
	Statement Statement
}

// Statement is one of the types that embed statement.
type Statement interface{ isStatement() }

type statement struct{}

func (statement) isStatement() {}

// The statements.
type (
	// Evaluate is an expression whose value is dropped.
	Evaluate struct {
		statement
		Expression Expression
	}
	// Print is print or printf. Redirect is "", ">", ">>" or "|".
	Print struct {
		statement
		Formatted bool
		Arguments []Expression
		Redirect  string
		Target    Expression
	}
	If struct {
		statement
		Condition  Expression
		Then, Else Block
	}
	// Loop is for, while or do. A nil Condition is true.
	Loop struct {
		statement
		Start, Step, Body Block
		Condition         Expression
		BodyFirst         bool
	}
	ForIn struct {
		statement
		Key, Array Expression
		Body       Block
	}
	Switch struct {
		statement
		Subject Expression
		Cases   []Case
	}
	// Jump is break, continue, next, nextfile, exit or return. The last two may have a Value.
	Jump struct {
		statement
		Keyword string
		Value   Expression
	}
	// Delete removes an *Element, or empties a *Variable.
	Delete struct {
		statement
		Target Expression
	}
	Nested struct {
		statement
		Body Block
	}
)

// Case is an arm of a switch. The default has no Label.
type Case struct {
	Label Expression
	Body  Block
}

// Expression is one of the types that embed expression.
type Expression interface{ isExpression() }

type expression struct{}

func (expression) isExpression() {}

// The expressions.
type (
	Number struct {
		expression
		Value float64
	}
	String struct {
		expression
		Value string
	}
	// Regex is /Pattern/, or @/Pattern/ if Typed.
	Regex struct {
		expression
		Pattern string
		Typed   bool
	}
	Variable struct {
		expression
		Name string
	}
	Field struct {
		expression
		Index Expression
	}
	// Element is Array[Subscripts]. Array is a *Variable, or an *Element for a subarray.
	Element struct {
		expression
		Array      Expression
		Subscripts []Expression
	}
	// In asks whether the Element exists.
	In struct {
		expression
		Element *Element
	}
	// Group is a list in parentheses. It has several items only as the arguments of print.
	Group struct {
		expression
		Items []Expression
	}
	Unary struct {
		expression
		Operator string
		Operand  Expression
	}
	Binary struct {
		expression
		Operator    string
		Left, Right Expression
	}
	Concatenation struct {
		expression
		Parts []Expression
	}
	Conditional struct {
		expression
		Condition, Then, Else Expression
	}
	// Assignment is Target = Value, or Target Operator= Value.
	Assignment struct {
		expression
		Operator      string
		Target, Value Expression
	}
	// Increment is ++ or --.
	Increment struct {
		expression
		Target  Expression
		By      float64
		Postfix bool
	}
	// Call calls a function. If Indirect, Name is a variable that holds the function's name.
	Call struct {
		expression
		Name              string
		Arguments         []Expression
		Builtin, Indirect bool
	}
	// Getline reads into Target, or $0. Redirect is "" for the main input, "<" or "|".
	Getline struct {
		expression
		Target, Source Expression
		Redirect       string
	}
)

// Assignable reports whether e names a place that holds a value.
func Assignable(e Expression) bool {
	switch e.(type) {
	case *Variable, *Field, *Element:
		return true
	}
	return false
}

// Arity returns how many arguments a built-in function takes, and whether there is one of that name.
func Arity(name string) (least, most int, ok bool) {
	const many = 1 << 30
	switch name {
	case "rand", "systime":
		return 0, 0, true
	case "length", "srand", "fflush":
		return 0, 1, true
	case "sin", "cos", "exp", "log", "sqrt", "int", "tolower", "toupper", "system", "compl", "strtonum",
		"isarray", "typeof", "mkbool":
		return 1, 1, true
	case "close", "mktime":
		return 1, 2, true
	case "index", "atan2", "lshift", "rshift":
		return 2, 2, true
	case "substr", "sub", "gsub", "match":
		return 2, 3, true
	case "split", "patsplit":
		return 2, 4, true
	case "gensub":
		return 3, 4, true
	case "asort", "asorti":
		return 1, 3, true
	case "strftime":
		return 0, 3, true
	case "sprintf":
		return 1, many, true
	case "and", "or", "xor":
		return 2, many, true
	}
	return 0, 0, false
}
