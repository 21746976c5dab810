package guest

import "testing"

func TestOnlyAScriptsOwnVariablesAreCarried(t *testing.T) {
	// Bash 5.2 writes a newline as $'\n', 5.1 as it is, and 4.3 puts single quotes around an array.
	carried := []string{
		`declare -x A="a b=c"`,
		`declare -x BASH_ENV="/x"`,
		`declare -- quote="it's \" \\"`,
		`declare -- escaped=$'it\'s "\n\\'`,
		"declare -- lines=\"one\ndeclare -r UID=\\\"0\\\"\n\"",
		"declare -A table=([\"a\nb\"]=\"'\" [c]=$'\\'' )",
		"declare -a old='([0]=\"it'\\''s\n\\\\\")'",
		`declare -n UIDS="A"`,
	}
	dropped := []string{
		`declare -ir UID="0"`, `declare -x OLDPWD`, `declare -- __computerfs_status="0"`,
		"declare -- IFS=\" \t\n\"", "declare -a BASH_REMATCH=([0]=\"\ndeclare -x B=\\\"1\\\"\")",
	}
	for _, kept := range carried {
		for _, other := range dropped {
			text := other + "\n" + kept + "\n" + other + "\n"
			if got := string(carriedVariables([]byte(text))); got != kept+"\n" {
				t.Errorf("%s gave %q", text, got)
			}
		}
	}
}
