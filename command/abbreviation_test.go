package command_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

var (
	longOption = regexp.MustCompile(`--\w[\w.-]*\w`)
	// An option's row of our --help ends its spellings with two spaces.
	spellings = regexp.MustCompile(`(?m)^  -.*?  `)
)

func TestARealOptionThatWeLackPassesForNoOther(t *testing.T) {
	store, dir := storetest.New(t), t.TempDir()
	ours := func(script string) string {
		answer, _ := shelltest.Run(t, store, script, gitops.Command(gitops.Options{}))
		return answer.Stdout
	}
	ours("git init")
	shelltest.Bash(t, dir, "git init")
	names := ours(`ls /usr/bin | grep -vx git; git help -a | sed -n 's/^   \([a-z-]*\) .*/git \1/p'`)
	for name := range strings.Lines(names) {
		name = strings.TrimSpace(name)
		rows := spellings.FindAllString(ours("env "+name+" --help"), -1)
		supported := append(longOption.FindAllString(strings.Join(rows, ""), -1), "--version")
		question := "env " + name + " --help"
		if strings.HasPrefix(name, "git ") {
			question = name + " -h; " + name + " --git-completion-helper-all"
		}
		real, _ := shelltest.Bash(t, dir, "exec 2>&1; "+question)
		for _, option := range longOption.FindAllString(real.Stdout, -1) {
			begins := func(known string) bool { return strings.HasPrefix(known, option) }
			negates := strings.HasPrefix(name, "git ") && (slices.Contains(supported, "--no-"+option[2:]) ||
				slices.Contains(supported, strings.Replace(option, "--no-", "--", 1)))
			if negates || slices.Contains(supported, option) || !slices.ContainsFunc(supported, begins) {
				continue
			}
			said, _, _ := strings.Cut(ours(name+" "+option+" 2>&1"), "\n")
			if !regexp.MustCompile(regexp.QuoteMeta(option[2:]) + `('|$)`).MatchString(said) {
				t.Errorf("%s %s is not refused by name: %q", name, option, said)
			}
		}
	}
}
