package history_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/computerfs/computerfs/gitops"
	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func TestCases(t *testing.T) { shelltest.RunTablesInMemory(t, gitops.Command(gitops.Options{})) }

// randomHistory returns a script that makes a tangle of commits over a few trees.
func randomHistory(seed int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	script := `git init -q -b main
		for i in 0 1 2 3; do seq $((i / 2 * 3)) 9 > f; echo $i > g; git add .; t[i]=$(git write-tree); done` + "\n"
	const count = 16
	for i := range count {
		parents := ""
		for _, back := range random.Perm(min(i, 6))[:min(i, []int{1, 1, 1, 2, 2, 3, 4, 0}[random.IntN(8)])] {
			parents += fmt.Sprintf(" -p $c%d", i-1-back)
		}
		script += fmt.Sprintf("c%d=$(GIT_COMMITTER_DATE='%d +0000' git commit-tree -m c%[1]d%[3]s ${t[%[4]d]})\n",
			i, 1700000000+i/2, parents, random.IntN(4))
	}
	return script + "git update-ref HEAD $c15; git branch side $c14; git tag -m v v $c13; git tag old $c5\n"
}

func TestWalksAgreeOnRandomHistories(t *testing.T) {
	storetest.NeedPrograms(t, "git")
	for seed := range storetest.Seeds(3) {
		shelltest.Agree(t, randomHistory(int(seed))+`
			for how in '--graph --all --decorate' --date-order '-- f' '--graph --all -- f' '--full-history --parents -- f' \
				'--left-right --boundary main...side' '--graph --first-parent' '--ancestry-path old..' \
				'--graph --simplify-merges -- f' '--graph --all --simplify-by-decoration' '--graph --stat -4' '-c -3' '--cc -3'; do
				echo "$how"; git log --oneline $how
			done
			git describe --tags --always; git name-rev $c2 $c7; git blame -s HEAD -- f`, gitops.Command(gitops.Options{}))
	}
}
