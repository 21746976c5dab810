package tools_test

import (
	"strings"
	"testing"
)

func TestGlobGivesTheProjectsOwnFilesFirst(t *testing.T) {
	c := connect(t, `git init -q; echo build > .gitignore; mkdir -p build node_modules/p src
		touch build/a.js node_modules/p/{1..1100}.js src/app.js`)
	c.want("glob", `{"pattern": "**/*.js"}`, "src/app.js\nbuild/a.js\nnode_modules/p/1.js\n…The first 1 are…first 101…")
	c.want("glob", `{"pattern": "node_modules/p/110?.js"}`, "node_modules/p/1100.js\n")
	c.want("glob", `{"pattern": "a.js"}`, "build/a.js\n")
	c.want("glob", `{"pattern": "HEAD"}`, "No files match.")
	c.want("glob", `{"pattern": ".git/HEAD"}`, ".git/HEAD\n")
	c.want("glob", `{"pattern": "../src/", "path": "build"}`, "build/../src/app.js\n")
}

func TestGlobListsAndFollowsLinks(t *testing.T) {
	c := connect(t, `mkdir real /tmp/away; touch real/a.md /tmp/away/b.md
		ln -s real/a.md link.md; ln -s real alias; ln -s /tmp/away far; ln -s .. real/up; ln -s nowhere broken.md`)
	c.want("glob", `{"pattern": "*.md"}`, "broken.md\nlink.md\nreal/a.md\nfar/b.md\n")
	c.want("glob", `{"pattern": "alias/*.md"}`, "alias/a.md\n")
}

func TestBracketsMayBeAPartOfAName(t *testing.T) {
	c := connect(t, `mkdir -p 'app/[lang]/(shop)/[[...rest]]' app/l '{{name}}'
		echo text | tee 'app/[lang]/page.tsx' app/l/page.tsx 'app/[lang]/(shop)/[[...rest]]/a.ts' > '{{name}}/b'`)
	c.want("glob", `{"pattern": "app/[lang]/page.tsx"}`, "app/[lang]/page.tsx\napp/l/page.tsx\n")
	c.want("glob", `{"pattern": "app/[lang]/(shop)/[[...rest]]/*"}`, "app/[lang]/(shop)/[[...rest]]/a.ts\n")
	c.want("glob", `{"pattern": "{{name}}/*"}`, "{{name}}/b\n")
	c.want("grep", `{"pattern": "text", "include": "./app/[lang]/*.tsx"}`, "app/[lang]/page.tsx:1:text\napp/l/page.tsx:1:text\n")
}

func TestGrepShowsTheMatchAndWhatIsNear(t *testing.T) {
	c := connect(t, `printf '%05000dNEEDLE%05000d\n' 0 0 > long; printf 'one\r\ntwo\r\n' > crlf; seq 9 > n
		printf '\xff\xfeh\0i\0\r\0\n\0' > wide; printf 'x\0hit' > binary`)
	zeros := strings.Repeat("0", 166)
	c.want("grep", `{"pattern": "NEEDLE"}`, "long:1:[4834 bytes cut]"+zeros+"NEEDLE"+zeros+"…[4672 bytes cut]\n")
	c.want("grep", `{"pattern": "^(two|hi)$"}`, "crlf:2:two\nwide:1:hi\n")
	c.want("grep", `{"pattern": "2|8", "path": "n", "context": 1}`, "n-1-1\nn:2:2\nn-3-3\n--\nn-7-7\nn:8:8\nn-9-9\n")
	c.want("grep", `{"pattern": "hit", "path": "binary"}`, "[binary: binary file matches…")
	c.want("grep", `{"pattern": "a", "include": "{a"}`, "!error parsing glob…)")
}
