package blame

import (
	"bytes"
	"cmp"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pretty"
	"github.com/computerfs/computerfs/internal/pure/cells"
)

func (b *blamer) printLine(line []byte) {
	b.Stdout.Bytes(bytes.TrimSuffix(line, []byte("\n")))
	b.Stdout.Byte('\n')
}

func (b *blamer) author(v verdict) string {
	who := b.mailmap.Map(b.format.Decode(v.commit).Author)
	if b.emails {
		return "<" + who.Email + ">"
	}
	return b.format.Encode(who.Name)
}

// widths holds the width of each column.
type widths struct{ name, path, first, author, final int }

func (b *blamer) measure() (w widths) {
	seen := map[*origin]bool{}
	for i, v := range b.verdicts {
		if v.origin == nil {
			continue
		}
		w.first, w.final = max(w.first, len(strconv.Itoa(v.line+1))), len(strconv.Itoa(i+1))
		if !seen[v.origin] {
			seen[v.origin], b.showsPath = true, b.showsPath || v.path != b.path
			w.name, w.path = max(w.name, len(b.Abbrev(v.commit.ID))), max(w.path, len(v.path))
			w.author = max(w.author, cells.Width(b.author(v)))
		}
	}
	// One more digit leaves room for the mark of a boundary.
	w.name = min(cmp.Or(b.abbrev, w.name)+1, object.HexSize)
	if b.long {
		w.name = object.HexSize
	}
	return w
}

func (b *blamer) printColumns(lines [][]byte) {
	w, out, now := b.measure(), b.Stdout, b.Present()
	style := fatal.Must(pretty.ParseDateStyle(b.dateStyle))
	dateWidth := map[string]int{"relative": 22, "default": 30, "local": 30, "rfc": 31, "human": 16}[b.dateStyle]
	for i, v := range b.verdicts {
		if v.origin == nil {
			continue
		}
		name := v.commit.ID.String()
		if b.marksIgnored && b.guessed[i] {
			name = "?" + name
		}
		if b.marksUnblamable && b.unblamable[i] {
			name = "*" + name
		}
		if v.boundary && b.blankBoundary {
			name = strings.Repeat(" ", len(name))
		} else if v.boundary && !b.tabbed {
			name = "^" + name
		}
		out.Text(name[:w.name])
		if b.tabbed {
			out.Printf("\t(%10s\t%-*s\t%d)", b.author(v), dateWidth, style.Format(v.commit.Author.When, now), i+1)
			b.printLine(lines[i])
			continue
		}
		if b.showsPath {
			out.Printf(" %-*s", w.path, v.path)
		}
		if b.showsNumber {
			out.Printf(" %*d", w.first, v.line+1)
		}
		author := b.author(v)
		if !b.bare {
			date := style.Format(v.commit.Author.When, now)
			out.Printf(" (%s%*s %-*s", author, w.author-cells.Width(author), "", dateWidth, date)
		}
		out.Printf(" %*d) ", w.final, i+1)
		b.printLine(lines[i])
	}
}

func (b *blamer) printPorcelain(lines [][]byte) {
	described := map[object.ID]bool{}
	continues := func(i int) bool {
		v, before := b.verdicts[i], b.verdicts[max(i-1, 0)]
		return v.origin != nil && before.origin != nil && v.commit.ID == before.commit.ID && v.line == before.line+1
	}
	for i, v := range b.verdicts {
		if v.origin == nil {
			continue
		}
		b.Stdout.Printf("%s %d %d", v.commit.ID, v.line+1, i+1)
		if !continues(i) {
			count := 1
			for i+count < len(lines) && continues(i+count) {
				count++
			}
			b.Stdout.Printf(" %d", count)
		}
		b.Stdout.Byte('\n')
		if b.everyLine || !described[v.commit.ID] {
			described[v.commit.ID] = true
			b.describe(v.origin)
		}
		b.Stdout.Byte('\t')
		b.printLine(lines[i])
	}
}

func (b *blamer) describe(o *origin) {
	commit := b.format.Decode(o.commit)
	for i, who := range []object.Signature{b.mailmap.Map(commit.Author), b.mailmap.Map(commit.Committer)} {
		b.Stdout.Printf("%[1]s %[2]s\n%[1]s-mail <%[3]s>\n%[1]s-time %[4]d\n%[1]s-tz %[5]s\n",
			[]string{"author", "committer"}[i], b.format.Encode(who.Name), who.Email, who.When.Unix(), who.When.Format("-0700"))
	}
	summary := ""
	for line := range strings.Lines(commit.Message) {
		if strings.TrimSpace(line) != "" {
			summary = strings.TrimSuffix(line, "\n")
			break
		}
	}
	b.Stdout.Line("summary " + cmp.Or(b.format.Encode(summary), "("+commit.ID.String()+")"))
	if o.boundary {
		b.Stdout.Line("boundary")
	}
	if o.previous != nil {
		b.Stdout.Printf("previous %s %s\n", o.previous.commit.ID, b.Quote(o.previous.path))
	}
	b.Stdout.Line("filename " + b.Quote(o.path))
}
