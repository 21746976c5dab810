package search

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/glob"
)

// fileTypes holds rg's named lists of globs, and those that were chosen.
type fileTypes struct {
	known  map[string][]string
	chosen []chosenType
	// The last of the rules that matches a name decides.
	rules     []nameRule
	selective bool
}

type chosenType struct {
	name    string
	include bool
}

func (t *fileTypes) load() {
	if t.known != nil {
		return
	}
	t.known = map[string][]string{}
	for line := range strings.Lines(standardTypes) {
		names, globs, _ := strings.Cut(line, ":")
		for name := range strings.FieldsSeq(names) {
			t.known[name] = append(t.known[name], strings.Fields(globs)...)
		}
	}
}

func (t *fileTypes) chooser(include bool) func(string) error {
	return func(name string) error {
		t.chosen = append(t.chosen, chosenType{name, include})
		return nil
	}
}

// add reads NAME:GLOB, or NAME:include:TYPE,TYPE.
func (t *fileTypes) add(definition string) error {
	t.load()
	name, pattern, _ := strings.Cut(definition, ":")
	if name == "" || pattern == "" {
		return errors.New("invalid definition (format is type:glob, e.g., html:*.html)")
	}
	if others, ok := strings.CutPrefix(pattern, "include:"); ok {
		for other := range strings.SplitSeq(others, ",") {
			if t.known[other] == nil {
				return fmt.Errorf("unrecognized file type: %s", other)
			}
			t.known[name] = append(t.known[name], t.known[other]...)
		}
		return nil
	}
	globs, err := glob.ExpandBraces(pattern)
	t.known[name] = append(t.known[name], globs...)
	return err
}

func (t *fileTypes) clear(name string) error {
	t.load()
	delete(t.known, name)
	return nil
}

func (t *fileTypes) list(out *command.Output) {
	t.load()
	for _, name := range slices.Sorted(maps.Keys(t.known)) {
		out.Line(name + ": " + strings.Join(slices.Sorted(slices.Values(t.known[name])), ", "))
	}
}

func (t *fileTypes) compile() error {
	for _, chosen := range t.chosen {
		t.load()
		globs := t.known[chosen.name]
		if chosen.name == "all" {
			globs = slices.Concat(slices.Collect(maps.Values(t.known))...)
		} else if globs == nil {
			return fmt.Errorf("unrecognized file type: %s", chosen.name)
		}
		for _, text := range globs {
			t.rules = append(t.rules, nameRule{glob.Compile(text, glob.Options{}), chosen.include})
		}
		t.selective = t.selective || chosen.include
	}
	return nil
}

// match says whether the types select a file, refuse it, or have no say.
func (t *fileTypes) match(name string) choice {
	for _, rule := range slices.Backward(t.rules) {
		matched := rule.pattern.Match(name)
		if matched && rule.include {
			return always
		}
		if matched {
			return never
		}
	}
	if t.selective {
		return never
	}
	return byDefault
}

// standardTypes has a line for each type: its names, then its globs.
const standardTypes = `asciidoc: *.adoc *.asc *.asciidoc
asm: *.S *.asm *.s
awk: *.awk
bazel: *.BUILD *.bazel *.bazelrc *.bzl BUILD WORKSPACE
bzip2: *.bz2 *.tbz2
c: *.[chH] *.[chH].in *.cats
clojure: *.clj *.cljc *.cljs *.cljx
cmake: *.cmake CMakeLists.txt
coffeescript: *.coffee
config: *.cfg *.conf *.config *.ini
cpp: *.[ChH] *.[ChH].in *.[ch]pp *.[ch]pp.in *.[ch]xx *.[ch]xx.in *.cc *.cc.in *.hh *.hh.in *.inl
crystal: *.cr Projectfile
cs csharp: *.cs
cshtml: *.cshtml
css: *.css *.scss
csv: *.csv
cuda: *.cu *.cuh
cython: *.pxd *.pxi *.pyx
d: *.d
dart: *.dart
diff: *.diff *.patch
docker: *Dockerfile*
elisp: *.el
elixir: *.eex *.ex *.exs
elm: *.elm
erb: *.erb
erlang: *.erl *.hrl
fish: *.fish
fortran: *.F *.F77 *.F90 *.F95 *.f *.f77 *.f90 *.f95 *.pfo
fsharp: *.fs *.fsi *.fsx
go: *.go
gradle: *.gradle
graphql: *.graphql *.graphqls
groovy: *.gradle *.groovy
gzip: *.gz *.tgz
h: *.h *.hpp
haml: *.haml
haskell: *.c2hs *.cpphs *.hs *.hsc *.lhs
hbs: *.hbs
hs: *.hs *.lhs
html: *.ejs *.htm *.html
java: *.java *.jsp *.jspx *.properties
jinja: *.j2 *.jinja *.jinja2
jl julia: *.jl
js: *.js *.jsx *.vue
json: *.json composer.lock
jsonl: *.jsonl
jupyter: *.ipynb *.jpynb
kotlin: *.kt *.kts
less: *.less
license: *[.-]LICEN[CS]E* COPYING COPYING[.-]* LICEN[CS]E LICEN[CS]E[.-]* NOTICE NOTICE[.-]* UNLICEN[CS]E
lisp: *.el *.jl *.lisp *.lsp *.sc *.scm
lock: *.lock package-lock.json
log: *.log
lua: *.lua
m4: *.ac *.m4
make: *.mak *.mk [Gg][Nn][Uu]makefile [Mm]akefile [Mm]akefile.am [Mm]akefile.in
man: *.[0-9][cEFMmpSx] *.[0-9lnpx]
markdown md: *.markdown *.md *.mdown *.mkdn
matlab: *.m
meson: meson.build meson_options.txt
minified: *.min.css *.min.html *.min.js
msbuild: *.csproj *.fsproj *.proj *.props *.targets *.vcxproj
nim: *.nim *.nimble *.nimf *.nims
nix: *.nix
objc: *.h *.m
objcpp: *.h *.mm
ocaml: *.ml *.mli *.mll *.mly
org: *.org *.org_archive
pascal: *.dpr *.inc *.lpr *.pas *.pp
pdf: *.pdf
perl: *.PL *.perl *.pl *.plh *.plx *.pm *.t
php: *.php *.php3 *.php4 *.php5 *.phtml
po: *.po
protobuf: *.proto
ps: *.cdxml *.ps1 *.ps1xml *.psd1 *.psm1
py python: *.py
r: *.R *.Rmd *.Rnw *.r
racket: *.rkt
readme: *README README*
rst: *.rst
ruby: *.gemspec *.rb *.rbw .irbrc Gemfile Rakefile config.ru
rust: *.rs
sass: *.sass *.scss
scala: *.sbt *.scala
sh: *.bash *.bashrc *.csh *.ksh *.sh *.tcsh *.zsh .bash_login .bash_logout .bash_profile .profile .zshrc
solidity: *.sol
sql: *.psql *.sql
svelte: *.svelte
svg: *.svg
swift: *.swift
systemd: *.conf *.mount *.path *.service *.slice *.socket *.target *.timer
tcl: *.tcl
tex: *.bib *.cls *.dtx *.ins *.ltx *.sty *.tex
tf: *.tf
thrift: *.thrift
toml: *.toml Cargo.lock
ts typescript: *.ts *.tsx
twig: *.twig
txt: *.txt
vb: *.vb
verilog: *.sv *.svh *.v *.vh
vhdl: *.vhd *.vhdl
vim vimscript: *.vim
vue: *.vue
xml: *.dtd *.rng *.sch *.xhtml *.xjb *.xml *.xml.dist *.xsd *.xsl *.xslt
xz: *.txz *.xz
yacc: *.y
yaml: *.yaml *.yml
zig: *.zig
zsh: *.zsh .zlogin .zlogout .zprofile .zshenv .zshrc
zstd: *.zst *.zstd
`
