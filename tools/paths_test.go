package tools_test

import "testing"

func TestHomeIsWhatAShellWouldMakeIt(t *testing.T) {
	c := connect(t, "")
	c.want("write", `{"path": "~/.config/rc", "content": "x\n"}`, "Wrote 2 bytes to /home/agent/.config/rc…")
	c.want("read", `{"path": "$HOME/.config/rc"}`, "x\n")
	c.want("grep", `{"pattern": "x", "path": "~"}`, "/home/agent/.config/rc:1:x\n")
	c.want("glob", `{"pattern": "~/.config/*"}`, "/home/agent/.config/rc\n")
	c.want("write", `{"path": "~root/rc", "content": ""}`, "!there is no home directory ~root…")
	c.want("write", `{"path": "~$lock.docx", "content": ""}`, "Wrote…")
	c.want("glob", `{"pattern": "*"}`, "~$lock.docx\n")
}

func TestWriteRefusesAPathThatBashWouldNotSee(t *testing.T) {
	c := connect(t, "ln -s /usr/bin programs")
	for _, path := range []string{"/bin/tool", "/usr/bin/tool", "/dev/null", "../bin/tool", "programs/tool"} {
		c.want("write", `{"path": "`+path+`", "content": "x"}`, "!nothing was written…bash would not see…")
	}
	for _, path := range []string{"bin/tool", "/usr/local/bin/tool", "/devices/list"} {
		c.want("write", `{"path": "`+path+`", "content": "x"}`, "Wrote…")
	}
}

func TestANameThatLooksTheSameIsFound(t *testing.T) {
	c := connect(t, `mkdir $'cafe\u0301'; echo inside > $'cafe\u0301/9.41\u202fAM.txt'`)
	c.want("read", `{"path": "café/9.41 AM.txt"}`, "inside\n[The path is really \"cafe\\u0301/9.41\\u202fAM.txt\"…")
	c.want("edit", `{"path": "café/9.41 AM.txt", "oldText": "in", "newText": "out"}`, "Edited…")
	c.want("write", `{"path": "café/new", "content": ""}`, "Wrote…")
	c.want("glob", `{"pattern": "café/*"}`, "cafe\u0301/9.41\u202fAM.txt\ncafe\u0301/new\n")
}

func TestAMissingPathGetsTheNearOnes(t *testing.T) {
	c := connect(t, `mkdir -p src/util; touch README.md src/util/parser.ts`)
	for typed, offered := range map[string]string{
		"readme.md": "README.md", "src/util/parser.js": "src/util/parser.ts", "src/utils/parser.ts": "src/util/parser.ts",
		"src/util/pasrer.ts": "src/util/parser.ts", "parser.ts": "src/util/parser.ts", `src\\util\\parser.ts`: "src/util/parser.ts",
		"/README.md": "README.md",
	} {
		c.want("read", `{"path": "`+typed+`"}`, "!…No such file or directory. Did you mean "+offered+"?")
	}
	c.want("edit", `{"path": "README", "oldText": "a", "newText": "b"}`, "!…Did you mean README.md?")
	c.want("grep", `{"pattern": "a", "path": "Src"}`, "!…Did you mean src?")
}

func TestValuesComeInAnyOfTheirForms(t *testing.T) {
	c := connect(t, "seq 3 > f")
	for _, two := range []string{`2`, `2.0`, `"2"`, `" 2.0 "`, `2e0`} {
		c.want("read", `{"path": "f", "offset": `+two+`, "limit": null}`, "2\n3\n")
	}
	c.want("read", `{"path": "f", "offset": 2.5}`, "!Invalid arguments: offset cannot be…")
	c.want("read", `{"path": "f", "offset": "two"}`, "!Invalid arguments: offset cannot be…")
	c.want("grep", `{"pattern": ".", "literal": "True"}`, "No matches.")
	c.want("bash", `{"command": "echo hi", "timeout": "30", "background": "false"}`, "hi\n")
}
