package compare

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

// formats holds the templates that were given, by the middle of their option: "old-line".
type formats map[string]string

func (d *differ) formatOptions() []command.Option {
	d.formats = formats{}
	options := []command.Option{
		command.Func("-D --ifdef=NAME", func(name string) error {
			name = strings.ReplaceAll(name, "%", "%%")
			d.formats["old-group"] = "#ifndef " + name + "\n%<#endif /* ! " + name + " */\n"
			d.formats["new-group"] = "#ifdef " + name + "\n%>#endif /* " + name + " */\n"
			d.formats["changed-group"] = "#ifndef " + name + "\n%<#else /* " + name + " */\n%>#endif /* " + name + " */\n"
			return d.setStyle(styleFormatted)
		}, "merge the files with #ifdef NAME"),
	}
	for _, kind := range []string{
		"line", "old-line", "new-line", "unchanged-line", "old-group", "new-group", "changed-group", "unchanged-group",
	} {
		help := "print such lines by %l, %L and %dn"
		if strings.HasSuffix(kind, "group") {
			help = "print such groups by %<, %>, %= and %df"
		}
		options = append(options, command.Func("--"+kind+"-format=FORMAT", func(template string) error {
			d.formats[kind] = template
			return d.setStyle(styleFormatted)
		}, help))
	}
	return options
}

// first returns the first of the kinds that has a template, or else standard.
func (f formats) first(standard string, kinds ...string) string {
	for _, kind := range kinds {
		if template, ok := f[kind]; ok {
			return template
		}
	}
	return standard
}

func (d *differ) printFormatted(script *diff.Script, changes []diff.Change) {
	old, new := d.formats.first("%<", "old-group", "changed-group"), d.formats.first("%>", "new-group", "changed-group")
	templates := map[string]string{"d": old, "a": new, "c": d.formats.first(old+new, "changed-group")}
	eachGroup(script, changes, func(group diff.Change, changed bool) {
		template := d.formats.first("%=", "unchanged-group")
		if changed {
			template = templates[changeLetter(group)]
		}
		groupPrinter{d, script, group}.expand(template, 0, true)
	})
}

type groupPrinter struct {
	*differ
	script *diff.Script
	group  diff.Change
}

// number returns the value of a letter: small for the old group, and capital for the new.
func (g groupPrinter) number(letter byte) (int, bool) {
	start, end := g.group.OldStart, g.group.OldEnd
	if letter < 'a' {
		start, end = g.group.NewStart, g.group.NewEnd
	}
	if i := strings.IndexByte("eflmn", letter|0x20); i >= 0 {
		return []int{start, start + 1, end, end + 1, end - start}[i], true
	}
	return 0, false
}

// expand reads a template up to the byte until, prints it if asked, and returns the rest.
func (g groupPrinter) expand(template string, until byte, prints bool) string {
	for template != "" && template[0] != until {
		if holds, rest, ok := g.condition(template); ok && until != ':' {
			template = g.expand(g.expand(rest, ':', prints && holds), ')', prints && !holds)
			continue
		}
		text, length := expandDirective(template, g.number)
		if prints {
			switch template[:length] {
			case "%<":
				g.printEach("old-line", g.script.Old, g.group.OldStart, g.group.OldEnd)
			case "%=":
				g.printEach("unchanged-line", g.script.Old, g.group.OldStart, g.group.OldEnd)
			case "%>":
				g.printEach("new-line", g.script.New, g.group.NewStart, g.group.NewEnd)
			default:
				g.env.Stdout.Text(text)
			}
		}
		template = template[length:]
	}
	return template[min(1, len(template)):]
}

// condition reads the "%(A=B?" that opens a choice.
func (g groupPrinter) condition(template string) (holds bool, rest string, ok bool) {
	if template, ok = strings.CutPrefix(template, "%("); !ok {
		return false, "", false
	}
	test, rest, ok := strings.Cut(template, "?")
	left, right, _ := strings.Cut(test, "=")
	var values [2]int
	for i, operand := range []string{left, right} {
		var err error
		if values[i], err = strconv.Atoi(operand); err != nil && ok {
			if ok = len(operand) == 1; ok {
				values[i], ok = g.number(operand[0])
			}
		}
	}
	return values[0] == values[1], rest, ok
}

func (g groupPrinter) printEach(kind string, lines [][]byte, start, end int) {
	for i := start; i < end; i++ {
		for template := g.formats.first("%l\n", kind, "line"); template != ""; {
			text, length := expandDirective(template, func(letter byte) (int, bool) { return i + 1, letter == 'n' })
			switch template[:length] {
			case "%L":
				g.printText(lines[i])
			case "%l":
				g.printText(bytes.TrimSuffix(lines[i], []byte("\n")))
			default:
				g.env.Stdout.Text(text)
			}
			template = template[length:]
		}
	}
}

// expandDirective reads what opens a template. Any that it does not know stands for itself.
func expandDirective(template string, number func(letter byte) (int, bool)) (text string, length int) {
	switch {
	case template[0] != '%' || len(template) == 1:
		return template[:1], 1
	case template[1] == '%':
		return "%", 2
	case strings.HasPrefix(template, "%c'") && len(template) > 4:
		end := 4 + strings.IndexByte(template[4:], '\'')
		if end == 4 {
			return template[3:4], 5
		}
		if code, err := strconv.ParseUint(template[4:max(end, 4)], 8, 8); err == nil {
			return string([]byte{byte(code)}), end + 1
		}
	}
	directive, length, err := cformat.ParseBare(template)
	if err == nil && length < len(template) && strings.IndexByte("doxX", directive.Verb) >= 0 {
		if value, ok := number(template[length]); ok {
			return string(directive.AppendInt(nil, int64(value))), length + 1
		}
	}
	return template[:2], 2
}
