package tools_test

import (
	"strings"
	"testing"
)

// changes makes one call on a file, and checks its answer and what the file then holds.
func (c client) changes(before, tool, arguments, answer, after string) {
	c.Helper()
	files := c.workspace.FS()
	must(0, files.WriteFile("f", []byte(before), 0o644))
	c.want(tool, `{"path": "f", `+arguments+"}", answer)
	if got := string(must(files.ReadFile("f"))); got != after {
		c.Errorf("%s %s made %q of %q, want %q", tool, arguments, got, before, after)
	}
}

func TestAMarkedFileIsReadAndWrittenInItsEncoding(t *testing.T) {
	c := connect(t, "")
	for _, file := range []struct{ before, after string }{
		{"\xef\xbb\xbfn=7\r\n", "\xef\xbb\xbfn=\xc3\xa9\r\n"},
		{"\xff\xfen\x00=\x007\x00\r\x00\n\x00", "\xff\xfen\x00=\x00\xe9\x00\r\x00\n\x00"},
		{"\xfe\xff\x00n\x00=\x007\x00\r\x00\n", "\xfe\xff\x00n\x00=\x00\xe9\x00\r\x00\n"},
		{
			"\xff\xfe\x00\x00n\x00\x00\x00=\x00\x00\x007\x00\x00\x00\r\x00\x00\x00\n\x00\x00\x00",
			"\xff\xfe\x00\x00n\x00\x00\x00=\x00\x00\x00\xe9\x00\x00\x00\r\x00\x00\x00\n\x00\x00\x00",
		},
	} {
		c.changes(file.before, "read", `"offset": 1`, "n=7\r\n", file.before)
		c.changes(file.before, "edit", `"oldText": "n=7\n", "newText": "n=é\n"`, "Edited…-n=7\r\n+n=é\r\n", file.after)
		c.changes(file.before, "write", `"content": "n=é\n"`, "Wrote…CRLF, as they did…BOM, as it was…", file.after)
	}
}

func TestAFileOfUnknownEncodingLosesNoByte(t *testing.T) {
	c := connect(t, "")
	const latin = "caf\xe9 \xe0 open\n"
	const unmarked, halfPair = "n\x00=\x007\x00", "\xff\xfe7\x00\x00\xd8x\x00"
	c.changes(latin, "read", `"offset": 1`, "caf� � open\n[Each � is one byte…encoding…", latin)
	c.changes(latin, "edit", `"oldText": "caf� � open", "newText": "caf� � shut"`, "Edited…", "caf\xe9 \xe0 shut\n")
	c.changes(latin, "edit", `"oldText": "caf� �", "newText": "bar"`, "Edited…", "bar open\n")
	c.changes(latin, "edit", `"oldText": "caf�", "newText": "caf� caf�"`, "Edited…", "caf\xe9 "+latin)
	c.changes(latin, "edit", `"oldText": "caf� �", "newText": "�"`, "!…not UTF-8…which byte…", latin)
	c.changes(latin, "edit", `"oldText": "caf� �", "newText": "� caf�"`, "!…not UTF-8…another order…", latin)
	c.changes(latin, "edit", `"oldText": "caf� �", "newText": "th� (�)"`, "Edited…", "th\xe9 (\xe0) open\n")
	c.changes(latin, "edit", `"oldText": "open", "newText": "thé"`, "!…not UTF-8…'é' cannot be written…", latin)
	c.changes(latin, "edit", `"oldText": "café", "newText": "bar"`, "!f: oldText was not found…not UTF-8…", latin)
	c.changes(latin, "write", `"content": "caf� shut\n"`, "!nothing was written…", latin)
	c.changes(latin, "write", `"content": "café\n"`, "Wrote…This one is UTF-8.]\n", "café\n")
	c.changes(unmarked, "edit", `"oldText": "7", "newText": "10"`, "!…UTF-16 with no BOM…", unmarked)
	c.changes(halfPair, "edit", `"oldText": "7", "newText": "10"`, "!…not valid in that encoding…", halfPair)
}

func TestWriteSaysWhichLineEndsItDidNotKeep(t *testing.T) {
	c := connect(t, "")
	c.changes("a\n", "write", `"content": "b\r\n"`, "Wrote…were LF, and are now CRLF.]\n", "b\r\n")
	c.changes("a\nb\r\n", "write", `"content": "b\n"`, "Wrote…were mixed, and are now LF.]\n", "b\n")
	c.changes("a\n", "write", `"content": "b\n"`, "Wrote 2 bytes to f (id …, for undo).", "b\n")
}

func TestEditSaysWhenOnlySpacesDiffer(t *testing.T) {
	c := connect(t, "")
	for _, file := range []string{"a \nb", "a\rb", "a\n\tb"} {
		c.changes(file, "edit", `"oldText": "a\nb", "newText": "c"`, "!…with other spaces, tabs or line ends…", file)
	}
}

func TestControlBytesAreShownAsSignsAndKept(t *testing.T) {
	c := connect(t, "")
	const log = "\x1b[31mred\x1b[0m\n"
	c.changes(log, "read", `"offset": 1`, "␛[31mred␛[0m\n[␛ stands for…", log)
	c.changes(log, "edit", `"oldText": "␛[31mred", "newText": "␛[1m␛[32mgreen"`, "Edited…", "\x1b[1m\x1b[32mgreen\x1b[0m\n")
	c.changes(log, "write", `"content": "␛[1mbold\n"`, "Wrote…", "\x1b[1mbold\n")
	c.want("grep", `{"pattern": "bold"}`, "f:1:␛[1mbold\n")
	c.want("bash", `{"command": "printf 'a\\0b \\e[31mred\\e[0m \\e]8;;url\\e\\\\link\\e'"}`, "a␀b red link␛\n")
}

func TestSeveralEditsAreMadeWholeOrNotAtAll(t *testing.T) {
	c := connect(t, "")
	const first = `"edits": [{"oldText": "a", "newText": "x", "replaceAll": true}, `
	c.changes("a b a", "edit", first+`{"oldText": "x b", "newText": "c", "replaceAll": null}]`, "Edited…", "c x")
	c.changes("a b a", "edit", first+`{"oldText": "x", "newText": "c"}]`, "!f: nothing was changed, as edit 2 of 2…", "a b a")
	c.changes("a b a", "edit", first+`{"oldText": "b"}]`, "!Invalid arguments: in item 2 of edits, newText is…", "a b a")
	c.changes("a b a", "edit", `"oldText": "b", "newText": "", `+strings.TrimSuffix(first, ", ")+"]", "!give either…", "a b a")
	c.changes("a b a", "edit", `"oldText": "b"`, "!newText is missing…", "a b a")
	c.changes("a b a", "edit", `"edits": "[{\"oldText\": \"b\", \"newText\": \"\"}]"`, "Edited…", "a  a")
}
