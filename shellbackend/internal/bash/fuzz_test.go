package bash_test

import (
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
)

func FuzzScripts(f *testing.F) {
	shelltest.Fuzz(f, `. ./f`, []string{
		`a=(1 [5]=é); declare -A m=([k]=v); echo "${a[@]:1:2}" ${m[k]^^} ${!a[@]} ${x:-{1..3}} ${a/#?/&} ${a@Q}`,
		`f() { local -n r=$1; printf -v r "%*d" 3 $((r++)); }; f n; [[ $n =~ (.) ]] && read -ra w <<< $n; getopts a: o -a`,
		"trap 'echo $?' EXIT ERR; case a in @(a|b)) cat <<E 3>&1 > >(cat) ;& *) wait; esac\n$(echo ~ *) $'\\x41'\nE",
	})
}
