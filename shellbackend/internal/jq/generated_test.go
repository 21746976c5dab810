package jq_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func expression(random *rand.Rand, depth int) string {
	atoms := strings.Fields(`. . . .a .b .c[0] .[0] .[-1] .[1:] .[] 1 2.5 "a" null false [] {} length keys add sort
		tojson type to_entries [paths] flatten unique min not [..] [tostream] del(.a) del(.[0]) join("-")`)
	forms := []string{
		"%s | %s", "%s | %s", "%s, %s", "%s + %s", "%s - %s", "%s < %s", "%s == %s", "%s // %s", "%s and %s",
		"[%s, %s]", "{a: %s, b: %s}", "if %s then %s else . end", "select(%s) | %s", "map(%s) | %s",
		".a = %s | %s", ".c[1] += %s | %s", ".b |= [%s, %s]", "%s as $x | [$x, %s]", "[%s] | group_by(%s)",
		"reduce %s as $x ({}; .a += [$x, %s] | .b = [.a])", `"\(%s)-\(%s)"`,
	}
	if depth == 0 {
		return atoms[random.IntN(len(atoms))]
	}
	return "(" + fmt.Sprintf(forms[random.IntN(len(forms))],
		expression(random, random.IntN(depth)), expression(random, random.IntN(depth))) + ")"
}

func TestFiltersAgreeWithJq(t *testing.T) {
	storetest.NeedPrograms(t, "jq")
	random := rand.New(rand.NewPCG(1, 2))
	for range storetest.Seeds(4) {
		filters := make([]string, 100)
		for i := range filters {
			e := expression(random, 3)
			filters[i] = fmt.Sprintf("[%q, (try [%s] catch \"error\")]", e, e)
		}
		shelltest.Agree(t, `echo '{"b":{"z":1,"a":"x"},"a":2,"c":[3,1]} [[2,1],{"a":[]},[0]]' | jq -c '`+
			strings.Join(filters, ",\n")+"'")
	}
}
