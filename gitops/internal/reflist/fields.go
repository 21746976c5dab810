package reflist

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/gitops/internal/refs"
	"github.com/computerfs/computerfs/gitops/internal/status"
)

func (l *lister) field(ref refs.Ref, field string) string {
	field, peeled := strings.CutPrefix(field, "*")
	name, argument, _ := strings.Cut(field, ":")
	switch name {
	case "refname":
		return l.refName(ref.Name, argument)
	case "symref":
		return l.refName(ref.Target, argument)
	case "upstream", "push":
		return l.upstream(ref, argument)
	case "HEAD":
		if current, _ := l.Head(); current == ref.Name {
			return "*"
		}
		return " "
	case "worktreepath":
		checkout, _ := l.CheckedOut(ref.Name)
		return checkout.Dir
	case "color":
		return l.printer.Expand("%C("+argument+")", nil)
	}
	id := ref.ID
	if peeled {
		if kind, _ := l.Objects.Info(id); kind != object.TypeTag {
			return ""
		}
		id = l.Objects.Tag(id).Target
	}
	return l.objectField(id, name, argument)
}

func (l *lister) refName(name, argument string) string {
	if argument == "" || name == "" {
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

func (l *lister) upstream(ref refs.Ref, argument string) string {
	short, isBranch := strings.CutPrefix(ref.Name, refs.Heads)
	upstream := l.Upstream(short)
	switch {
	case !isBranch || upstream == "":
		return ""
	case argument == "remotename":
		return l.Config().Get("branch." + short + ".remote")
	case argument == "remoteref":
		return l.Config().Get("branch." + short + ".merge")
	case !strings.Contains(argument, "track"):
		return l.refName(upstream, argument)
	}
	tracking, _ := status.Track(l.Repo, ref.Name)
	text, sign := tracking.Brief(), ""
	if !tracking.Gone {
		sign = []string{"=", ">", "<", "<>"}[min(tracking.Ahead, 1)+2*min(tracking.Behind, 1)]
	}
	if argument == "trackshort" {
		return sign
	}
	if text == "" || strings.Contains(argument, "nobracket") {
		return text
	}
	return "[" + text + "]"
}

func (l *lister) objectName(id object.ID, argument string) string {
	if length, err := strconv.Atoi(strings.TrimPrefix(argument, "short=")); err == nil {
		return l.Objects.Abbreviate(id, min(max(length, 4), object.HexSize))
	}
	if argument == "short" {
		return l.Abbrev(id)
	}
	return id.String()
}

func (l *lister) objectField(id object.ID, name, argument string) string {
	if name == "objectname" {
		return l.objectName(id, argument)
	}
	kind, data := l.Objects.Read(id)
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
		return string(data)
	case "tree", "parent", "object":
		for i, text := range headers[name] {
			named, _ := object.ParseID(text)
			headers[name][i] = l.objectName(named, argument)
		}
		return strings.Join(headers[name], " ")
	case "numparent":
		return strconv.Itoa(len(headers["parent"]))
	case "type", "tag", "author", "committer", "tagger", "creator":
		return strings.Join(headers[name], " ")
	case "contents":
		return messageField(message, argument)
	case "subject", "body", "trailers":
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

func (l *lister) personField(who object.Signature, detail, argument string) string {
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
	}
	return "<" + who.Email + ">"
}

func messageField(message, argument string) string {
	subject, body := object.SplitMessage(message)
	switch argument {
	case "":
		return message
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
		lines := strings.Split(strings.TrimSuffix(message, "\n"), "\n")
		return strings.Join(lines[:min(int(count), len(lines))], "\n    ")
	}
	options, isTrailers := strings.CutPrefix(argument, "trailers")
	text, ok := pretty.FormatTrailers(message, strings.TrimPrefix(options, ":"))
	if !isTrailers || !ok {
		fatal.Stopf("unrecognized %%(contents) argument: %s", argument)
	}
	return text
}
