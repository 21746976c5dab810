package regex

// machine holds the state of one search at a time, and picks the engine for it.
type machine struct {
	*compiled
	ahead, behind dfa
	backtracker   backtracker
}

func newMachine(c *compiled) *machine {
	return &machine{compiled: c, ahead: dfa{program: c.forward}, backtracker: backtracker{program: c.forward}}
}

// needsBacktracker reports whether the DFA, which sees one character ahead, cannot answer.
func (m *machine) needsBacktracker(text []byte) bool {
	return m.forward.backtracks || m.forward.finalNewline && len(text) > 0 && text[len(text)-1] == '\n'
}

func (m *machine) match(text []byte, from int) bool {
	if m.needsBacktracker(text) {
		return m.backtracker.search(text, from, anyEnd)
	}
	return m.ahead.findEnd(text, from, true) >= 0
}

func (m *machine) locate(text []byte, from int) (start, end int) {
	if m.needsBacktracker(text) {
		if !m.backtracker.search(text, from, bestEnd) {
			return -1, -1
		}
		return m.backtracker.found[0], m.backtracker.found[1]
	}
	if end = m.ahead.findEnd(text, from, false); end < 0 {
		return -1, -1
	}
	if m.forward.anchored || end == from {
		return from, end
	}
	if m.behind.program == nil {
		m.behind.program = m.reverse()
	}
	return m.behind.findStart(text, from, end), end
}

// capture leaves the groups in the backtracker.
func (m *machine) capture(text []byte, from int) bool {
	if m.needsBacktracker(text) {
		return m.backtracker.search(text, from, bestEnd)
	}
	start, end := m.locate(text, from)
	return start >= 0 && m.backtracker.search(text, start, end)
}
