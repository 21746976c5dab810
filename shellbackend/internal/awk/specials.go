package awk

import (
	"strings"

	"github.com/computerfs/computerfs/shellbackend/internal/awk/syntax"
)

const defaultNumberFormat = "%.6g"

// specials are the variables that the machine itself reads or sets. NF belongs to the record.
type specials struct {
	records, fileRecords, fileName, terminator                *cell
	fieldSeparator, recordSeparator, subscriptSeparator       *cell
	outputFieldSeparator, outputRecordSeparator               *cell
	conversionFormat, outputFormat                            *cell
	matchStart, matchLength, errno, argumentCount, argumentAt *cell
	operandList, processInfo                                  *array
}

func (m *machine) defineSpecials(operands []string) {
	define := func(name string, v value) *cell {
		m.globals[name] = &cell{value: v}
		return m.globals[name]
	}
	zero, empty := numberValue(0), stringValue("")
	m.specials = specials{
		records: define("NR", zero), fileRecords: define("FNR", zero),
		fileName: define("FILENAME", empty), terminator: define("RT", empty),
		fieldSeparator: define("FS", stringValue(" ")), recordSeparator: define("RS", stringValue("\n")),
		subscriptSeparator:    define("SUBSEP", stringValue("\x1c")),
		outputFieldSeparator:  define("OFS", stringValue(" ")),
		outputRecordSeparator: define("ORS", stringValue("\n")),
		conversionFormat:      define("CONVFMT", stringValue(defaultNumberFormat)),
		outputFormat:          define("OFMT", stringValue(defaultNumberFormat)),
		matchStart:            define("RSTART", zero), matchLength: define("RLENGTH", zero),
		errno: define("ERRNO", empty), argumentAt: define("ARGIND", zero),
		argumentCount: define("ARGC", integerValue(len(operands)+1)),
		operandList:   &array{}, processInfo: &array{},
	}
	define("IGNORECASE", zero)
	define("FPAT", stringValue("[^[:space:]]+"))
	define("FIELDWIDTHS", empty)
	define("ARGV", value{}).array = m.operandList
	define("PROCINFO", value{}).array = m.processInfo
	m.operandList.fill(0, append([]string{m.env.Name}, operands...))
	m.processInfo.set("version", stringValue(version))
	m.processInfo.set("platform", stringValue("posix"))
	m.processInfo.set("strftime", stringValue("%a %b %e %H:%M:%S %Z %Y"))
	m.chooseSplitter("FS")
	m.chooseRecordEnd()
}

func (m *machine) global(name string) *cell {
	if m.globals[name] == nil {
		m.globals[name] = &cell{}
		if name == "ENVIRON" {
			m.globals[name].array = environmentArray(m.env.Shell.Environ())
		}
	}
	return m.globals[name]
}

func environmentArray(pairs []string) *array {
	variables := &array{}
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		variables.set(name, inputValue(text))
	}
	return variables
}

// environ returns the variables for another program, or nil if they cannot have changed.
func (m *machine) environ() []string {
	variables := m.globals["ENVIRON"]
	if variables == nil {
		return nil
	}
	pairs := []string{}
	for _, e := range variables.array.inHashOrder() {
		pairs = append(pairs, e.key.String()+"="+m.toString(e.value))
	}
	return pairs
}

func (m *machine) getenv(name string) string {
	if found := m.global("ENVIRON").array.find(textKey(name)); found != nil {
		return m.toString(found.value)
	}
	return ""
}

// setter returns what assigns to a global whose change has effects, or nil for any other.
func (m *machine) setter(name string) func(value) {
	then := func(effect func()) func(value) {
		return func(v value) {
			m.globals[name].value = v
			effect()
		}
	}
	if m.csv && name == "RS" {
		return then(func() { m.warnOfCSV(name) })
	}
	if m.csv && (name == "FS" || name == "FPAT" || name == "FIELDWIDTHS") {
		return then(func() { m.warnOfCSV("FS/FIELDWIDTHS/FPAT") })
	}
	switch name {
	case "NF":
		return func(v value) { m.setFieldCount(toInt(v.toNumber())) }
	case "FS", "FPAT", "FIELDWIDTHS":
		return then(func() { m.chooseSplitter(name) })
	case "RS":
		return then(func() {
			m.chooseRecordEnd()
			m.chooseSplitter(m.record.splitBy)
		})
	case "IGNORECASE":
		return then(func() { m.ignoreCase = m.globals[name].isTrue() })
	case "OFS":
		return func(v value) {
			m.recordText() // fields that were already changed are joined by the old one
			m.outputFieldSeparator.value = v
		}
	}
	return nil
}

// assignOperand performs a NAME=VALUE of the command line.
func (m *machine) assignOperand(name, text string) {
	if _, _, builtin := syntax.Arity(name); builtin || syntax.IsKeyword(name) {
		m.fatalf("cannot use gawk builtin `%s' as variable name", name)
	} else if m.functions[name] != nil {
		m.fatalf("cannot use function `%s' as variable name", name)
	}
	v := inputValue(syntax.Unescape(text, func(c byte) { m.warnf("%s", syntax.PlainEscape(c)) }))
	if len(text) > 2 && strings.HasPrefix(text, "@/") && strings.HasSuffix(text, "/") {
		v = value{kind: regexKind, text: text[2 : len(text)-1]}
	}
	if set := m.setter(name); set != nil {
		set(v)
	} else {
		m.scalar(m.global(name), name).value = v
	}
}
