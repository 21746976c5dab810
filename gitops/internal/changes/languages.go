package changes

// Parts of the patterns for words.
const (
	identifiers = `[[:alpha:]_][[:alnum:]_]*`
	numbers     = `0[xXbB][[:xdigit:]]+[lL]?|[-+0-9.e]+[fFlL]?`
	operators   = `[-+*/<>%&^|=!]=|--|\+\+|<<=?|>>=?|&&|\|\||::|->`
	// anyOther makes a word of each character that a language's own patterns leave.
	anyOther = `|[^[:space:]]`
	cWords   = identifiers + "|" + numbers + "|" + operators + anyOther
)

// language returns a built-in driver's patterns, as diff.NAME.xfuncname and diff.NAME.wordRegex
// would give them.
func language(name string) (headings, words string) {
	switch name {
	case "ada":
		return `!^\s*with\s|\b(renames|is\s+(new|separate))\b` + "\n" +
				`^\s*((function|package|procedure|protected|task)\s.*)`,
			identifiers + `|[-+]?[0-9][[:xdigit:]#_.]*([eE][-+]?[0-9_]+)?|[:/<>]=|=>|<[<>]|>>|\.\.|\*\*` + anyOther
	case "bibtex":
		return `(@[[:alpha:]]+\s*\{?\s*[^[:space:]"#%',@{}~\]*)`, `[^[:space:]"={}]+` + anyOther
	case "dts":
		return `![;=]` + "\n" + `^\s*((&?[[:alpha:]_]|/\s*\{).*)`, `[-[:alnum:]#+,.?_]+|<<|>>|&&|\|\|` + anyOther
	case "fortran":
		return `!^[c*]|^\s*(!|module\s+procedure\s)` + "\n" +
				`^\s*((end\s+)?(block\s+data|module|program|([^[:space:]!'"]+\s+)*(function|subroutine))\s+[a-z].*)`,
			identifiers + `|\.[[:alpha:]]{2,5}\.|[-+]?[0-9.]+([deDE][-+]?[0-9]*)?(_\w+)?|[/<>=]=|//|::|\*\*` + anyOther
	case "fountain":
		return `^((\.[^.]|(est|ext|int|i/e|int\.?/ext)[ .]).*)`, `[^-[:space:]]+` + anyOther
	case "matlab":
		return `^\s*((function|classdef)\s.*)` + "\n" + `^(##|%%|%%%)\s.*`,
			identifiers + `|[-+0-9.e]+|[<=>~]=|\.['*/\^]|&&|\|\|` + anyOther
	case "objc":
		return `!^\s*(if|else|for|while|do|switch|return)` +
			"\n" + `^\s*([-+]\s*\([[:alnum:]_*[:space:]]+\)\s*[[:alpha:]_].*)` +
			"\n" + `^\s*((` + identifiers + `\s+)+` + identifiers + `\s*\([^;]*)$` +
			"\n" + `^(@(interface|implementation|protocol)\s.*)`, cWords
	case "pascal":
		return `^(((class\s+)?(function|procedure)|(con|de)structor|interface|implementation|(initial|final)ization).*)` +
			"\n" + `^(.*=\s*(record|class).*)`, identifiers + "|" + numbers + `|[:<>]=|<>|\.\.` + anyOther
	case "scheme":
		return `^\s*(\((def(ine|alias|class|method|proto|record|rules|struct|syntax)?[-*/[:space:]]|` +
			`(class|library|module|struct)[*+[:space:]]).*)`, `\|[^\]*\||[^][(){}[:space:]]+` + anyOther
	case "bash":
		return `^\s*((` + identifiers + `\s*\(\s*\)|function\s+` + identifiers + `(\s*\(\s*\)|\s))\s*(\{|\(\(?|\[\[))`, ""
	case "cpp":
		// A label or an access specifier starts nothing.
		return `!^\s*` + identifiers + `:\s*($|/[/*])` + "\n" + `^((::\s*)?[[:alpha:]_].*)`,
			identifiers + `|[0-9][[:alnum:].]*|\.[0-9][[:alnum:]]*|->\*|\.\*|<=>|` + operators + anyOther
	case "csharp", "java":
		return `!^\s*(if|else|for|foreach|while|do|switch|case|catch|throw|return|new|using|instanceof)\b` + "\n" +
			`^\s*(([a-z]+\s+)*(class|enum|interface|struct|namespace)\s+[[:alpha:]].*)` + "\n" +
			`^\s*(([[:alpha:]_<&][][[:alnum:]_<>&?.,]*\s+)+` + identifiers + `\s*\([^;]*)$`, cWords
	case "css":
		return `![:;]\s*$` + "\n" + `^[#.:@[]?[[:alnum:]_].*`,
			`-?[[:alpha:]_][-[:alnum:]_]*|-?[0-9]+|#[[:xdigit:]]+` + anyOther
	case "elixir":
		return `^\s*((def(p|macro|module|impl|protocol)?|test)\s.*)`, cWords
	case "golang":
		return `^\s*(func.*|type\s.*(struct|interface)\s*\{?)`, `:=|<-|&\^=?|\.\.\.|` + cWords
	case "html":
		return `^\s*(<[hH][1-6](\s.*)?>.*)`, `[^<>=[:space:]]+` + anyOther
	case "kotlin":
		return `^\s*(([a-z]+\s+)*(fun|class|interface)\s.*)`,
			identifiers + `|\.?[0-9][[:alnum:]_]*(\.[0-9_]*)?|[!=]==|!!|[?.][.:]|\.\*|` + operators + anyOther
	case "markdown":
		return `^ {0,3}#{1,6}\s.*`, ""
	case "perl":
		return `^(package|sub) .*` + "\n" + `^=head[0-9] .*`, cWords
	case "php":
		return `^\s*(((abstract|final|private|protected|public|static)\s+)*(function|class|enum|interface|trait).*)`, cWords
	case "python":
		return `^\s*((async\s+)?def\s.*|class\s.*)`,
			identifiers + "|" + numbers + `|[-+*/<>%&^|=!]=|//=?|<<=?|>>=?|\*\*=?` + anyOther
	case "ruby":
		return `^\s*((def|class|module)\s.*)`, `===|[!=]~|\.\.\.?|//=?|(@@?|\$)?` + cWords
	case "rust":
		return `^\s*((pub(\([^)]+\))?\s+)?((const|async|unsafe|extern(\s+"[^"]+"))\s+)?` +
				`(fn|impl|struct|enum|trait|mod|union|macro_rules!)[< 	][^;]*)$`,
			identifiers + `|[0-9][[:alnum:]_.]*|=>|` + operators + anyOther
	case "tex":
		return `^(\\(part|chapter|(sub)*section)\*?\{.*)`, `\\[[:alpha:]@]+|\\.|[[:alnum:]]+` + anyOther
	}
	return "", ""
}

// foldsCase reports whether a built-in driver's language takes its keywords in any case.
func foldsCase(name string) bool { return name == "ada" || name == "fortran" || name == "fountain" }
