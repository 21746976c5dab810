package cformat_test

import (
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/storetest"
	"github.com/computerfs/computerfs/shellbackend/internal/cformat"
)

func format(t *testing.T, spelling, argument string) string {
	t.Helper()
	directive, length, err := cformat.Parse(spelling)
	if err != nil || length != len(spelling) {
		t.Fatalf("%s: length %d, %v", spelling, length, err)
	}
	switch {
	case directive.Verb == 's':
		return string(directive.AppendString(nil, argument))
	case strings.IndexByte("diouxX", directive.Verb) >= 0:
		value, _ := strconv.ParseInt(argument, 10, 64)
		return string(directive.AppendInt(nil, value))
	}
	value, _ := cformat.ParseLong(argument)
	return string(directive.AppendLong(nil, value))
}

func TestDirectivesAgreeWithBash(t *testing.T) {
	storetest.NeedPrograms(t, "bash")
	arguments := map[string]string{
		"diouxXs": "0 1 -1 255 -9223372036854775808",
		"eEfgGaA": "0 -0 0.1 2.5 2.675 -1e-5 99999.95 1e20 0x1.8p1 15.99 .5 inf -nan",
	}
	var script strings.Builder
	var asked, got []string
	for verbs, values := range arguments {
		for _, verb := range verbs {
			for _, middle := range []string{"", "8", "-8", "08", "+", " ", "#", "#.0", ".0", "+012.3", "#010", ".20"} {
				for _, value := range strings.Fields(values) {
					spelling := "%" + middle + string(verb)
					fmt.Fprintf(&script, "printf '%s\\n' %s\n", spelling, value)
					asked, got = append(asked, spelling+" "+value), append(got, format(t, spelling, value))
				}
			}
		}
	}
	bash := exec.Command("bash")
	bash.Stdin = strings.NewReader(script.String())
	output, err := bash.Output()
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(string(output), "0xap-2\n") {
		t.Skip("this machine's long double is not x86's")
	}
	for i, want := range strings.Split(string(output), "\n")[:len(got)] {
		if got[i] != want {
			t.Errorf("%s: got %q, want %q", asked[i], got[i], want)
		}
	}
}

func TestDoubles(t *testing.T) {
	for spelling, want := range map[string]string{
		"%g": "0.1", "%.20f": "0.10000000000000000555", "%a": "0x1.999999999999ap-4", "%#.3G": "0.100",
	} {
		directive, _, _ := cformat.Parse(spelling)
		if got := string(directive.AppendFloat(nil, 0.1)); got != want {
			t.Errorf("%s: got %q, want %q", spelling, got, want)
		}
	}
}

func TestBadDirectivesAreErrors(t *testing.T) {
	for spelling, want := range map[string]error{
		"%": cformat.ErrIncomplete, "%-5.2l": cformat.ErrIncomplete, "%99999999999999999999s": cformat.ErrTooWide,
	} {
		if _, _, err := cformat.Parse(spelling); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", spelling, err, want)
		}
	}
}

func TestEscapes(t *testing.T) {
	for _, row := range []struct {
		escapes    cformat.Escapes
		text, want string
	}{
		{cformat.Echo, `a\tb\0101\101\x41\xg\q\'\`, "a\tbA\\101A\\xg\\q\\'\\"},
		{cformat.Echo, `a\cb`, "a"},
		{cformat.PrintfFormat, `\0101\101\"\c\u00e9\U1F600\e`, "\b1A\"\\cé😀\x1b"},
		{cformat.PrintfArgument, `\0101\101`, "AA"},
		{cformat.DollarQuote, `\ca\c?\ud800`, "\x01\x7f\xed\xa0\x80"},
	} {
		if got, _ := row.escapes.Expand(nil, row.text); string(got) != row.want {
			t.Errorf("%s: got %q, want %q", row.text, got, row.want)
		}
	}
}

func FuzzFormat(f *testing.F) {
	f.Add("%-08.3f", `1e5\x41`)
	f.Add("%#a", "0x.8p-3")
	f.Fuzz(func(t *testing.T, spelling, argument string) {
		cformat.DollarQuote.Expand(nil, argument)
		value, _ := cformat.ParseLong(argument)
		directive, _, err := cformat.Parse(spelling)
		if err != nil || directive.Width+directive.Precision > 1000 {
			return
		}
		if got := directive.AppendLong(nil, value); len(got) < directive.Width {
			t.Errorf("%q is narrower than %d", got, directive.Width)
		}
	})
}
