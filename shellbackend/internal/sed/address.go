package sed

// selects reports whether an instruction's addresses hold the current line, ignoring its "!".
func (e *editor) selects(in *instruction) bool {
	if in.last == nil {
		return e.matches(in.first)
	}
	line, starting := e.line, in.state != rangeOpen
	if starting {
		// A range opens late if its first line was passed over, by n for example, but only once.
		if in.first.kind == atNumber && (in.state == rangeClosed || line < in.first.line) ||
			in.first.kind != atNumber && !e.matches(in.first) {
			return false
		}
		in.open(line)
		if in.last.kind == atPattern {
			return true
		}
	}
	switch in.last.kind {
	case atNumber, atOffset, atMultiple:
		if line >= in.lastLine {
			in.state = rangeClosed
		}
		return line <= in.lastLine || in.last.kind != atNumber ||
			starting && (in.first.kind != atNumber || line == in.first.line)
	}
	if e.matches(in.last) {
		in.state = rangeClosed
	}
	return true
}

func (in *instruction) open(line int) {
	in.state, in.lastLine = rangeOpen, in.last.line
	switch step := in.last.step; {
	case in.last.kind == atOffset || in.last.kind == atMultiple && step == 0:
		in.lastLine = line + step
	case in.last.kind == atMultiple:
		in.lastLine = line + step - line%step
	}
}

func (e *editor) matches(a *address) bool {
	switch a.kind {
	case atNumber:
		return e.line == max(a.line, 1) // the only address 0 is that of 0r, which acts on line 1
	case atStep:
		return e.line >= a.line && (e.line-a.line)%a.step == 0
	case atEnd:
		return e.atLastLine()
	}
	pattern := e.use(a.pattern)
	matched := pattern.Match(e.pattern.text)
	e.checkSearch(pattern)
	return matched
}

func (e *editor) resetRanges() {
	for i := range e.script {
		if in := &e.script[i]; in.startsAtZero() && in.last != nil {
			in.state = rangeOpen
		} else {
			in.state = rangeWaiting
		}
	}
}
