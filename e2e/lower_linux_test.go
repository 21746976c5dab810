package e2e

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
)

// hostState prints what any write to the checkout would change.
const hostState = `find . -path ./.git -prune -o -printf '%p %i %m %s %T@ %C@\n' | sort`

// newProjectWithModules returns a project whose ignored files are a secret, a package and a program.
func newProjectWithModules(t *testing.T) *project {
	p := newProject(t)
	p.do(`printf 'node_modules/\nbuild/\n.env*\n' > .gitignore; git commit -qam ignore
		echo KEY=swordfish-4417 > .env; mkdir -p node_modules/{.bin,upper/lib} build; echo old > build/old
		echo shout > node_modules/upper/lib/words; cp /usr/bin/tr node_modules/upper/tr
		ln -s ../upper/tr node_modules/.bin/upper`)
	return p
}

// keepsHost checks, when the test ends, that nothing has written to the checkout from now on.
func (p *project) keepsHost() {
	before := p.do(hostState)
	p.t.Cleanup(func() { p.expect(hostState, before) })
}

func TestRunUndoesTheRemovalOfIgnoredFiles(t *testing.T) {
	p := newProjectWithModules(t)
	p.keepsHost()
	p.do(`computerfs run -- bash -c 'rm -rf node_modules; true'`)
	mustHave(t, strings.Join(p.commands(), "\n"), "deleted node_modules ", "deleted node_modules/upper/lib/words")
	mustHave(t, p.do("computerfs diff 2>&1"), "the host's version is not shown", "node_modules/upper/lib/words")

	later := p.start("bash -c '" + evaluator + "'")
	later.expect("ls", "build\nlist\nsrc")
	p.do("computerfs undo")
	later.expect("ls", "build\nlist\nnode_modules\nsrc")
	later.expect("node_modules/.bin/upper a-z A-Z < node_modules/upper/lib/words", "SHOUT")
	later.end()
	p.expect("computerfs exec 'ls -A'", ".git\n.gitignore\nlist\nsrc\n")
}

func TestRunBuildsWithIgnoredFilesAndCarriesNoneOfThemOut(t *testing.T) {
	p := newProjectWithModules(t)
	p.install("build", `set -e; . ./.env; node_modules/.bin/upper a-z A-Z < src/a > build/a; echo ${#KEY} >> build/a
		rm build/old; echo TOKEN=marlin-2291 > .env.local; echo marlin-2291 >> node_modules/upper/lib/words
		echo two >> src/a; git status --short`)
	p.expect("computerfs run -- build", " M src/a\n")
	p.do("echo new > build/new; echo PORT=1 >> .env")
	p.expect("computerfs run -- bash -c 'ls build; cat build/a .env.local; tail -n 1 .env'",
		"a\nnew\nONE\n14\nTOKEN=marlin-2291\nPORT=1\n")
	p.expect("grep -rlas swordfish ~/.local/state || true", "")

	p.expect("computerfs fork ~/fork.db >&2; grep -ac marlin ~/fork.db || true", "0\n")
	p.expect("computerfs -w ~/fork.db exec 'ls -A; cat src/a'; computerfs -w ~/fork.db check >&2",
		".git\n.gitignore\nlist\nsrc\none\ntwo\n")
	p.expect("computerfs export /workspace - | tar t | grep -c 'env\\|build\\|node_modules' || true", "0\n")
	p.expect("computerfs export >&2; git status --short; ls build; grep -rl marlin . || true", " M src/a\nnew\nold\n")
	p.expect("computerfs export --include .env.local >&2; grep -rl marlin .", "./.env.local\n")
}

func TestRunLetsNpmReplaceAPackage(t *testing.T) {
	storetest.NeedPrograms(t, "node", "npm")
	p := newProjectWithModules(t)
	p.do(`for version in 1 2; do
			mkdir -p ~/package/lib; cd ~/package
			echo '{"name": "greet", "version": "'$version'.0.0", "bin": {"greet": "cli.js"}}' > package.json
			printf '#!/usr/bin/env node\nconsole.log(require("./lib/v%s"))\n' $version > cli.js
			echo "module.exports = 'version $version'" > lib/v$version.js
			cd; tar czf greet-$version.tgz package; rm -r package
		done`)
	const install = "npm install --offline --no-audit --no-fund --no-update-notifier "
	p.do("rm -r node_modules; echo '{}' > package.json; " + install + "~/greet-1.tgz")
	p.keepsHost()
	p.do("computerfs run -- bash -c '" + install + "~/greet-2.tgz; true'")
	const show = "computerfs run -- bash -c 'node_modules/.bin/greet; ls -A node_modules node_modules/greet/lib | xargs'"
	p.expect(show, "version 2\nnode_modules: .bin .package-lock.json greet node_modules/greet/lib: v2.js\n")
	p.do("computerfs undo")
	p.expect(show, "version 1\nnode_modules: .bin .package-lock.json greet node_modules/greet/lib: v1.js\n")
}
