package reflist

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/status"
)

func (l *Lister) field(ref refs.Ref, field string) string {
	field, peeled := strings.CutPrefix(field, "*")
	name, argument, _ := strings.Cut(field, ":")
	switch name {
	case "refname":
		if ref.Name == refs.Head {
			return status.DescribeDetached(l.Repo)
		}
		if peeled {
			return l.refName(ref.Name, argument) + "^{}"
		}
		return l.refName(ref.Name, argument)
	case "symref":
		return l.refName(ref.Target, argument)
	case "upstream", "push":
		return l.counterpart(ref, name == "push", argument)
	case "HEAD":
		if current, _ := l.Head(); cmp.Or(current, refs.Head) == ref.Name {
			return "*"
		}
		return " "
	case "worktreepath":
		if checkout, ok := l.CheckedOut(ref.Name); ok && checkout.Branch == ref.Name && ref.Name != "" {
			return checkout.Dir
		}
		return ""
	case "color":
		code := fatal.Must(colors.Parse(argument))
		if l.Color {
			return code
		}
		return ""
	}
	id := ref.ID
	if peeled && !id.IsZero() {
		id = tagged(l.Repo, id)
		if id == ref.ID {
			return ""
		}
	}
	return l.objectField(id, name, argument)
}

func (l *Lister) refName(name, argument string) string {
	if argument == "" {
		return name
	}
	if argument == "short" {
		return l.Refs.Shorten(name)
	}
	how, number, _ := strings.Cut(argument, "=")
	count, err := strconv.Atoi(number)
	if err != nil || how != "strip" && how != "lstrip" && how != "rstrip" {
		fatal.Stopf("unrecognized %%(refname) argument: %s", argument)
	}
	parts := strings.Split(name, "/")
	if count < 0 {
		count += len(parts)
	}
	count = min(max(count, 0), len(parts))
	if how == "rstrip" {
		return strings.Join(parts[:len(parts)-count], "/")
	}
	return strings.Join(parts[count:], "/")
}

func (l *Lister) objectName(id object.ID, argument string) string {
	if length, err := strconv.Atoi(strings.TrimPrefix(argument, "short=")); err == nil && length > 0 {
		return l.Objects.Abbreviate(id, min(max(length, 4), object.HexSize))
	}
	if argument == "short" {
		return l.Abbrev(id)
	}
	if argument != "" {
		fatal.Stopf("unrecognized %%(objectname) argument: %s", argument)
	}
	return id.String()
}

func (l *Lister) objectField(id object.ID, name, argument string) string {
	if name == "objectname" {
		return l.objectName(id, argument)
	}
	// The zero ID is only asked about to check a format.
	kind, data := object.TypeBlob, []byte(nil)
	if !id.IsZero() {
		kind, data = l.Objects.Read(id)
	}
	takesNone := []string{"objecttype", "objectsize", "numparent", "type", "tag", "object", "body"}
	if argument != "" && (slices.Contains(takesNone, name) || name == "raw" && argument != "size") {
		fatal.Stopf("unrecognized %%(%s) argument: %s", name, argument)
	}
	headers, message := map[string][]string{}, ""
	if kind == object.TypeCommit || kind == object.TypeTag {
		var head string
		head, message, _ = strings.Cut(string(data), "\n\n")
		for line := range strings.SplitSeq(head, "\n") {
			key, value, _ := strings.Cut(line, " ")
			headers[key] = append(headers[key], value)
		}
	}
	headers["creator"] = slices.Concat(headers["committer"], headers["tagger"])
	switch name {
	case "objecttype":
		return kind.String()
	case "objectsize":
		return strconv.Itoa(len(data))
	case "raw":
		if argument == "size" {
			return strconv.Itoa(len(data))
		}
		return string(data)
	case "tree", "parent", "object":
		for i, text := range headers[name] {
			named, _ := object.ParseID(text)
			headers[name][i] = l.objectName(named, argument)
		}
		return strings.Join(headers[name], " ")
	case "numparent":
		if kind != object.TypeCommit {
			return ""
		}
		return strconv.Itoa(len(headers["parent"]))
	case "type", "tag", "author", "committer", "tagger", "creator":
		return strings.Join(headers[name], " ")
	case "contents":
		if argument == "size" && kind != object.TypeCommit && kind != object.TypeTag {
			return ""
		}
		return messageField(message, argument)
	case "body":
		_, body := object.SplitMessage(message)
		return body
	case "subject", "trailers":
		return messageField(message, strings.TrimSuffix(name+":"+argument, ":"))
	}
	for _, role := range []string{"author", "committer", "tagger", "creator"} {
		if detail, ok := strings.CutPrefix(name, role); ok && slices.Contains([]string{"name", "email", "date"}, detail) {
			if len(headers[role]) == 0 {
				return ""
			}
			return l.personField(object.ParseSignature(headers[role][0]), detail, argument)
		}
	}
	fatal.Stopf("unknown field name: %s", name)
	return ""
}

func (l *Lister) personField(who object.Signature, detail, argument string) string {
	switch {
	case detail == "name":
		return who.Name
	case detail == "date":
		return fatal.Must(pretty.ParseDateStyle(cmp.Or(argument, "default"))).Format(who.When, l.Now())
	case argument == "trim":
		return who.Email
	case argument == "localpart":
		user, _, _ := strings.Cut(who.Email, "@")
		return user
	case argument != "":
		fatal.Stopf("unrecognized email option: %s", argument)
	}
	return "<" + who.Email + ">"
}

func messageField(message, argument string) string {
	unsigned, signature := SplitSignature(message)
	subject, body := object.SplitMessage(unsigned)
	switch argument {
	case "":
		return message
	case "signature":
		return signature
	case "subject":
		return subject
	case "subject:sanitize":
		return pretty.FileName(subject)
	case "body":
		return body
	case "size":
		return strconv.Itoa(len(message))
	}
	if count, err := strconv.ParseUint(strings.TrimPrefix(argument, "lines="), 10, 31); err == nil {
		lines := strings.Split(strings.TrimSuffix(unsigned, "\n"), "\n")
		return strings.Join(lines[:min(int(count), len(lines))], "\n    ")
	}
	options, isTrailers := strings.CutPrefix(argument, "trailers")
	text, ok := pretty.FormatTrailers(unsigned, strings.TrimPrefix(options, ":"))
	if !isTrailers || !ok {
		fatal.Stopf("unrecognized %%(contents) argument: %s", argument)
	}
	return text
}

// SplitSignature returns a tag's message, and the signature that may end it.
func SplitSignature(message string) (text, signature string) {
	at := -1
	for _, kind := range [...]string{"PGP SIGNATURE", "PGP MESSAGE", "SIGNED MESSAGE", "SSH SIGNATURE"} {
		at = max(at, strings.LastIndex("\n"+message, "\n-----BEGIN "+kind+"-----"))
	}
	if at < 0 {
		return message, ""
	}
	return message[:at], message[at:]
}
