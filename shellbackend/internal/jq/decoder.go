package jq

import (
	"errors"
	"io"
	"slices"
)

// decoder reads JSON values, or the events of --stream, with jq's messages for bad ones.
type decoder struct {
	scanner
	streaming bool
	open      []container
	// items and members are stacks of what the open containers hold so far.
	items   []value
	members []member
	// pending is the value that was just read, if there is one. A string is not boxed, as it may be a key.
	pending     value
	pendingText string
	state       pendingState
	events      []value
}

type pendingState int

const (
	nothingPending pendingState = iota
	valuePending
	textPending
	// When streaming, a container whose events have all been sent is pending with no value.
	sentPending
)

type container struct {
	isObject, hasKey bool
	key              string
	count            int
}

// parseJSON reads a text that must hold one value.
func parseJSON(text string) (value, error) {
	d := decoder{scanner: scanner{text: text}}
	v, err := d.next()
	if err == nil {
		if _, err = d.next(); errors.Is(err, io.EOF) {
			return v, nil
		}
		if err == nil {
			err = syntaxError("Unexpected extra JSON values")
		}
	} else if errors.Is(err, io.EOF) {
		err = syntaxError("Expected JSON value")
	}
	return nil, failf("%v (while parsing '%s')", err, text)
}

// next returns the next value, or io.EOF.
func (d *decoder) next() (value, error) {
	for len(d.events) == 0 {
		c, ok := d.peek()
		if !ok && len(d.open) == 0 {
			return nil, io.EOF
		}
		if !ok {
			return nil, d.fault("Unfinished JSON term at EOF")
		}
		if err := d.token(c); err != nil {
			return nil, err
		}
		if len(d.open) == 0 && d.state != nothingPending {
			if !d.streaming {
				return d.take(), nil
			}
			d.store()
		}
	}
	event := d.events[0]
	d.events = d.events[1:]
	return event, nil
}

// resynchronize drops what has been read of a bad value, and the rest of it, up to a record separator.
func (d *decoder) resynchronize() {
	d.open, d.items, d.members, d.state = nil, nil, nil, nothingPending
	for c, ok := d.peek(); ok && c != recordSeparator; c, ok = d.peek() {
		d.at++
	}
}

func (d *decoder) token(c byte) (err error) {
	crowded, complaint := d.state != nothingPending, ""
	switch {
	case c == '"':
		d.pendingText, err = d.quoted()
		d.state = textPending
	case !d.endsWord(c):
		d.pending, err = d.word()
		d.state = valuePending
		if crowded && err == nil {
			d.pass(min(1, len(d.text)-d.at))
		}
	default:
		d.at++
		crowded, complaint = crowded && (c == '[' || c == '{'), d.punctuation(c)
	}
	if crowded {
		complaint = "Expected separator between values"
	}
	if err == nil && complaint != "" {
		return d.fault(complaint)
	}
	return err
}

func (d *decoder) punctuation(c byte) (complaint string) {
	var top *container
	if len(d.open) > 0 {
		top = &d.open[len(d.open)-1]
	}
	switch c {
	case '[', '{':
		if len(d.open) >= maxNesting {
			return "Exceeds depth limit for parsing"
		}
		if d.streaming && top != nil && top.isObject && !top.hasKey {
			return "Object keys must be strings"
		}
		d.open = append(d.open, container{isObject: c == '{'})
	case ':':
		return d.colon(top)
	case ',':
		if d.state == nothingPending {
			return "Expected value before ','"
		}
		return d.store()
	case recordSeparator:
		if top != nil {
			d.at--
			return "Truncated value"
		}
	default:
		return d.close(top, c)
	}
	return ""
}

func (d *decoder) colon(top *container) (complaint string) {
	switch {
	case d.state == nothingPending:
		return "Expected string key before ':'"
	case !top.isObject || top.hasKey:
		return "':' not as part of an object"
	case d.state != textPending:
		return "Object keys must be strings"
	}
	top.key, top.hasKey, d.state = d.pendingText, true, nothingPending
	return ""
}

func (d *decoder) take() value {
	v := d.pending
	if d.state == textPending {
		v = d.pendingText
	}
	d.state = nothingPending
	return v
}

// store puts the pending value into its container, or sends its event.
func (d *decoder) store() (complaint string) {
	sent := d.state == sentPending
	v := d.take()
	top := &container{}
	if len(d.open) > 0 {
		top = &d.open[len(d.open)-1]
	}
	switch {
	case top.isObject && !top.hasKey:
		return "Objects must consist of key:value pairs"
	case sent:
	case d.streaming:
		d.events = append(d.events, arrayOf(d.path(), v))
	case top.isObject:
		d.members = append(d.members, member{top.key, v})
	default:
		d.items = append(d.items, v)
	}
	top.count, top.hasKey = top.count+1, false
	return ""
}

func (d *decoder) path() value {
	return arrayFrom(d.open, func(c container) value {
		if c.isObject {
			return c.key
		}
		return float64(c.count)
	})
}

func (d *decoder) close(top *container, bracket byte) (complaint string) {
	switch {
	case top != nil && !top.isObject && bracket == '}' && d.state != nothingPending:
		return "Objects must consist of key:value pairs"
	case top == nil || top.isObject != (bracket == '}') || top.hasKey && d.state == nothingPending:
		return "Unmatched '" + string(rune(bracket)) + "'"
	case d.state != nothingPending:
		if complaint = d.store(); complaint != "" {
			return complaint
		}
	case top.count > 0 && top.isObject:
		return "Expected another key-value pair"
	case top.count > 0:
		return "Expected another array element"
	}
	if d.streaming && top.count > 0 {
		top.count--
		d.events, d.state = append(d.events, arrayOf(d.path())), sentPending
	} else {
		d.pending, d.state = d.gather(top), valuePending
	}
	d.open = d.open[:len(d.open)-1]
	return ""
}

// gather takes a closed container's contents off their stack.
func (d *decoder) gather(closed *container) value {
	if !closed.isObject {
		start := len(d.items) - closed.count
		gathered := arrayOf(slices.Clone(d.items[start:])...)
		d.items = d.items[:start]
		return gathered
	}
	start, gathered := len(d.members)-closed.count, &object{members: make([]member, 0, closed.count)}
	for _, m := range d.members[start:] {
		gathered.set(m.key, m.value)
	}
	d.members, gathered.index = d.members[:start], nil
	return gathered
}
