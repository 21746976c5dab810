package object

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Signature says who did something, and when. The time is in the signer's zone.
type Signature struct {
	Name, Email string
	When        time.Time
}

// ParseSignature reads "Name <email> seconds +hhmm". As git does, it takes what it can.
func ParseSignature(text string) Signature {
	name, rest, _ := strings.Cut(text, "<")
	email, _, _ := strings.Cut(rest, ">")
	digits, zone, _ := strings.Cut(strings.TrimSpace(rest[strings.LastIndexByte(rest, '>')+1:]), " ")
	seconds, err := strconv.ParseInt(digits, 10, 64)
	offset, _ := strconv.Atoi(zone)
	if err != nil {
		seconds, offset = 0, 0 // as git shows a date that it cannot read
	}
	when := time.Unix(seconds, 0).In(time.FixedZone("", offset/100*3600+offset%100*60))
	return Signature{Name: strings.TrimSpace(name), Email: email, When: when}
}

// Person returns "Name <email>".
func (s Signature) Person() string { return s.Name + " <" + s.Email + ">" }

// Stamp returns "seconds +hhmm".
func (s Signature) Stamp() string {
	return strconv.FormatInt(s.When.Unix(), 10) + s.When.Format(" -0700")
}

// String returns the signature as an object holds it.
func (s Signature) String() string { return s.Person() + " " + s.Stamp() }

// Commit is a parsed commit. One that came from a store is shared, and must not be changed.
type Commit struct {
	ID, Tree          ID
	Parents           []ID
	Author, Committer Signature
	Message           string
	// Encoding is that of the names and the message, or "" for UTF-8.
	Encoding string
}

// ParseCommit reads a commit object. It skips headers that Commit has no field for.
func ParseCommit(id ID, data []byte) (*Commit, error) {
	headers, message, _ := strings.Cut(string(data), "\n\n")
	commit := &Commit{ID: id, Message: message}
	for line := range strings.SplitSeq(headers, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "tree":
			commit.Tree, _ = ParseID(value)
		case "parent":
			parent, ok := ParseID(value)
			if !ok {
				return nil, errors.New("malformed parent")
			}
			commit.Parents = append(commit.Parents, parent)
		case "author":
			commit.Author = ParseSignature(value)
		case "committer":
			commit.Committer = ParseSignature(value)
		case "encoding":
			commit.Encoding = value
		}
	}
	if commit.Tree.IsZero() {
		return nil, errors.New("commit names no tree")
	}
	return commit, nil
}

// Encode returns the content of the commit's object.
func (c *Commit) Encode() []byte {
	data := fmt.Appendf(nil, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		data = fmt.Appendf(data, "parent %s\n", parent)
	}
	data = fmt.Appendf(data, "author %s\ncommitter %s\n", c.Author, c.Committer)
	if c.Encoding != "" {
		data = fmt.Appendf(data, "encoding %s\n", c.Encoding)
	}
	return fmt.Appendf(data, "\n%s", c.Message)
}

// FirstParent returns the zero ID for a root commit.
func (c *Commit) FirstParent() ID {
	if len(c.Parents) == 0 {
		return ID{}
	}
	return c.Parents[0]
}

// Subject returns the message's first paragraph on one line.
func (c *Commit) Subject() string {
	subject, _ := SplitMessage(c.Message)
	return subject
}

// SplitMessage returns the first paragraph on one line, and all that follows the blank lines.
func SplitMessage(message string) (subject, body string) {
	var lines []string
	ended := false
	for line := range strings.Lines(message) {
		switch text := strings.TrimRight(line, " \t\r\n"); {
		case text == "":
			ended = len(lines) > 0
		case ended:
			return strings.Join(lines, " "), message
		default:
			lines = append(lines, text)
		}
		message = message[len(line):]
	}
	return strings.Join(lines, " "), ""
}

// Tag is an annotated tag.
type Tag struct {
	ID, Target ID
	TargetType Type
	Name       string
	Tagger     Signature
	Message    string
}

// ParseTag reads a tag object.
func ParseTag(id ID, data []byte) (*Tag, error) {
	headers, message, _ := strings.Cut(string(data), "\n\n")
	tag := &Tag{ID: id, Message: message}
	for line := range strings.SplitSeq(headers, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "object":
			tag.Target, _ = ParseID(value)
		case "type":
			tag.TargetType, _ = ParseType(value)
		case "tag":
			tag.Name = value
		case "tagger":
			tag.Tagger = ParseSignature(value)
		}
	}
	if tag.Target.IsZero() || tag.TargetType == 0 {
		return nil, errors.New("tag names no object")
	}
	return tag, nil
}

// Encode returns the content of the tag's object.
func (t *Tag) Encode() []byte {
	return fmt.Appendf(nil, "object %s\ntype %s\ntag %s\ntagger %s\n\n%s",
		t.Target, t.TargetType, t.Name, t.Tagger, t.Message)
}
