package awk

// maxFields bounds NF, because a program chooses it and it is allocated.
const maxFields = 1 << 24

// record is $0 and its fields. It is split only as far as the program looks.
type record struct {
	text string
	// fields holds those that have been split off, and rest is where splitting goes on.
	fields   []string
	rest     int
	complete bool
	// count is NF if the fields were counted without being split, and else -1.
	count int
	// assigned is empty, or as long as fields. It holds the values that were stored there, which
	// keep their types.
	assigned []value
	// stale is set when a field has changed since text was made.
	stale bool
	// splitter is this record's, and nextSplitter the one that the variable splitBy now describes.
	splitter, nextSplitter *splitter
	splitBy                string
}

func (m *machine) setRecord(text string) {
	r := &m.record
	r.text, r.splitter = text, r.nextSplitter
	r.fields, r.assigned = r.fields[:0], r.assigned[:0]
	r.rest, r.count, r.complete, r.stale = 0, -1, false, false
}

func (m *machine) recordText() string {
	if m.record.stale {
		m.joinFields()
	}
	return m.record.text
}

func (m *machine) joinFields() {
	r, start := &m.record, len(m.scratch)
	separator := m.toString(m.outputFieldSeparator.value)
	for i := range r.assigned {
		if i > 0 {
			m.scratch = append(m.scratch, separator...)
		}
		m.pushText(r.assigned[i], m.conversionFormat)
	}
	r.text, r.stale = m.takeScratch(start), false
}

// splitFields splits off at least count fields, if there are so many.
func (m *machine) splitFields(count int) {
	switch r := &m.record; {
	case r.text == "":
		r.complete = true
	case r.splitter.mode == atBlanks:
		r.fields, r.rest = splitAtBlanks(r.fields, r.text, r.rest, count)
		r.complete = r.rest == len(r.text)
	case r.splitter.mode == atByte:
		r.fields, r.rest = splitAtByte(r.fields, r.text, r.rest, count, r.splitter.separator)
		r.complete = r.rest > len(r.text)
	default:
		r.fields, r.complete = m.split(r.splitter, r.fields, r.text, nil), true
	}
}

func (m *machine) fieldCount() int {
	r := &m.record
	if !r.complete && r.text != "" && r.splitter.mode == atBlanks && len(r.fields) == 0 {
		if r.count < 0 {
			r.count = countWords(r.text)
		}
		return r.count
	}
	if !r.complete {
		m.splitFields(maxStringBytes)
	}
	return len(r.fields)
}

func (m *machine) field(index int) value {
	r := &m.record
	if index > len(r.fields) && !r.complete {
		m.splitFields(index)
	}
	switch {
	case index == 0:
		return inputValue(m.recordText())
	case index < 0:
		m.fatalf("attempt to access field %d", index)
	case index <= len(r.assigned):
		return r.assigned[index-1]
	case index <= len(r.fields):
		return inputValue(r.fields[index-1])
	}
	return inputValue("")
}

func (m *machine) setField(index int, v value) {
	if index == 0 {
		m.setRecord(m.toString(v))
		return
	}
	if index < 0 {
		m.fatalf("attempt to access field %d", index)
	}
	m.splitAll()
	m.setFieldCount(max(index, len(m.record.fields)))
	m.record.assigned[index-1] = v
}

// addUnseenFields raises NF and leaves $0 alone, as gawk does when sub misses a field past the last.
func (m *machine) addUnseenFields(count int) {
	stale := m.record.stale
	m.setFieldCount(count)
	m.record.stale = stale
}

func (m *machine) splitAll() {
	if !m.record.complete {
		m.splitFields(maxStringBytes)
	}
}

func (m *machine) setFieldCount(count int) {
	r := &m.record
	m.splitAll()
	if count < 0 {
		m.fatalf("NF set to negative value")
	} else if count > max(maxFields, len(r.fields)) {
		m.fatalf("field %d exceeds the limit of %d", count, maxFields)
	}
	for len(r.fields) < count {
		r.fields = append(r.fields, "")
	}
	for len(r.assigned) < count {
		r.assigned = append(r.assigned, inputValue(r.fields[len(r.assigned)]))
	}
	r.fields, r.assigned, r.stale = r.fields[:count], r.assigned[:count], true
}
