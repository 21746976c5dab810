package files_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func TestGeneratedModesAgreeWithChmod(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices string) string {
		words := strings.Split(choices, " ")
		return words[random.IntN(len(words))]
	}
	script := "exec 2>&1; touch f; mkdir d\n"
	for range 150 {
		mode := pick(" u g o a ug go") + pick("+ - =") + pick(" r w x X s t rwx rX u g o") + pick("  +w -x ,o=u ,=")
		if random.IntN(6) == 0 {
			mode = pick("0 644 755 2775 6711 00755 =640 -6000 +111")
		}
		script += fmt.Sprintf("umask %s; chmod -v -- %s f d\n", pick("022 077 002"), mode)
	}
	shelltest.Agree(t, script)
}

func TestGeneratedColumnsAgreeWithLs(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var script string
	for i := range 40 {
		script += fmt.Sprintf(": > %s%d; ls -%c -w %d\n",
			strings.Repeat("n", random.IntN(14)), i, "Cxm"[i%3], 1+random.IntN(100))
	}
	shelltest.Agree(t, script)
}
