package awk

import "strings"

// readCSV is read for --csv: a newline within quotes is part of the record, and CR LF counts as LF.
func (m *machine) readCSV(r *reader) (record string, ok bool) {
	quoted := false
	for searched := 0; ; r.fill(m) {
		rest := r.text[r.start:]
		for ; searched < len(rest); searched++ {
			if rest[searched] == '"' {
				quoted = !quoted
			} else if rest[searched] == '\n' && !quoted {
				record, ok = m.cut(r, searched, 1)
				return strings.ReplaceAll(strings.TrimSuffix(record, "\r"), "\r\n", "\n"), ok
			}
		}
		if r.err != nil {
			record, ok = m.cut(r, len(rest), 0)
			return strings.ReplaceAll(record, "\r\n", "\n"), ok
		}
	}
}

func splitCSV(fields []string, text string, gaps *array) []string {
	for {
		var field string
		var more bool
		if strings.HasPrefix(text, `"`) {
			field, text, more = cutQuotedField(text[1:])
		} else {
			field, text, more = strings.Cut(text, ",")
		}
		fields = append(fields, field)
		if !more {
			return fields
		}
		noteGap(gaps, len(fields), ",")
	}
}

// cutQuotedField reads what follows an opening quote. As in gawk, a lone quote closes the field only
// before a comma or the end.
func cutQuotedField(text string) (field, rest string, more bool) {
	for at := 0; at < len(text); at++ {
		switch {
		case text[at] != '"':
		case strings.HasPrefix(text[at:], `""`):
			at++
		case at == len(text)-1 || text[at+1] == ',':
			rest, more = strings.CutPrefix(text[at+1:], ",")
			return strings.ReplaceAll(text[:at], `""`, `"`), rest, more
		}
	}
	return strings.ReplaceAll(text, `""`, `"`), "", false
}

// warnOfCSV says, once, that assigning to the named variables changes nothing.
func (m *machine) warnOfCSV(names string) {
	if !m.csvWarnings[names] {
		m.csvWarnings[names] = true
		m.warnf("assignment to %s has no effect when using --csv", names)
	}
}
