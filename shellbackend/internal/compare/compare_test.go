package compare_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func TestCases(t *testing.T) { shelltest.RunTables(t) }

// writeVariants returns a script that writes a random text to a, and edits of it to b and c.
func writeVariants(seed int) string {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	line := func() string {
		return fmt.Sprintf([]string{`%d\n`, `word %d\n`, `Word  %d \n`, `\tword %d\n`, `%.0d\n`}[random.IntN(5)], random.IntN(6))
	}
	var texts [3]string
	for range random.IntN(40) {
		common := line()
		for i := range texts {
			texts[i] += []string{"", line(), common + line(), common}[min(random.IntN(30), 3)]
		}
	}
	if seed%5 == 0 {
		texts[1] = strings.TrimSuffix(texts[1], `\n`)
	}
	return fmt.Sprintf("printf '%s' > a; printf '%s' > b; printf '%s' > c\n", texts[0], texts[1], texts[2])
}

func TestDiffAgreesOnGeneratedFiles(t *testing.T) {
	for seed := range storetest.Seeds(6) {
		shelltest.Agree(t, writeVariants(int(seed))+`
			for flags in '' -u -U1 -c -n -ub -uw -ui -uB '-u -I word' -pu '-y -W 40' -yt -DX; do
				diff $flags --label a --label b a b; echo $?
			done`)
	}
}

func TestPatchAgreesOnGeneratedFiles(t *testing.T) {
	storetest.NeedPrograms(t, "patch")
	for seed := range storetest.Seeds(6) {
		shelltest.Agree(t, writeVariants(int(seed))+`
			for flags in '' -u -U1 -c; do
				diff $flags --label a --label b a b > p; cp c d; patch -t -r - d p; echo $?; cat d
			done`)
	}
}
