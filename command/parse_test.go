package command_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/computerfs/computerfs/command"
)

// parse returns the options seen and then the operands, or what was printed.
func parse(parser command.Parser, args []string) string {
	var output strings.Builder
	for _, spelling := range []string{
		"-a --all", "-n --number", "--numeric-sort", "-o --output=FILE", "-i[SUFFIX] --in-place[=SUFFIX]", "-NUM",
	} {
		parser.Options = append(parser.Options, command.Func(spelling, func(value string) error {
			fmt.Fprintf(&output, "%s=%s ", strings.TrimLeft(spelling, "-")[:1], value)
			return nil
		}, "help"))
	}
	parser.Options = append(parser.Options, command.Unsupported("--outp"))
	tool := command.Command{Name: "tool", Run: func(env *command.Env) error {
		operands, err := parser.Parse(env, env.Args)
		if err == nil {
			fmt.Fprint(&output, operands)
		}
		return err
	}}
	tool.Execute(command.Process{Context: context.Background(), Args: args, Stdout: &output, Stderr: &output})
	first, _, _ := strings.Cut(output.String(), "\n")
	return first
}

func TestOptionsAreReadAsGetoptLongReadsThem(t *testing.T) {
	for line, want := range map[string]string{
		"x -an - y":              "a= n= [x - y]",
		"-aofile -o -a":          "a= o=file o=-a []",
		"--output=a=b --outpu c": "o=a=b o=c []",
		"-i x -i.bak --in x":     "i= i=.bak i= [x x]",
		"-12a -- -n":             "N=12 a= [-n]",
		"--nume":                 "n= []",
		"--num":                  "tool: option '--num' is ambiguous; possibilities: '--number' '--numeric-sort'",
		"--all=1":                "tool: option '--all' doesn't allow an argument",
		"--output":               "tool: option '--output' requires an argument",
		"-o":                     "tool: option requires an argument -- 'o'",
		"-z":                     "tool: invalid option -- 'z'",
		"--zip=1":                "tool: unrecognized option '--zip=1'",
		"--outp c":               "tool: unrecognized option '--outp'",
		"--version":              "tool (computerfs)",
	} {
		if got := parse(command.Parser{}, strings.Fields(line)); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestAParserMayLeaveWordsToItsCommand(t *testing.T) {
	for want, parser := range map[string]command.Parser{
		"a= [x -n -- -1]": {InOrder: true},
		"a= n= [x -- -1]": {KeepDashes: true},
		"a= [x -n -1]":    {IsOperand: func(word string) bool { return word == "-n" }},
	} {
		if got := parse(parser, strings.Fields("-a x -n -- -1")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnExactParserTakesNoAbbreviation(t *testing.T) {
	if got := parse(command.Parser{Exact: true}, []string{"--all", "--al"}); got != "a= tool: unrecognized option '--al'" {
		t.Error(got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"-an5 --out x", "--=x -\xff", "--in= -- -"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if got := parse(command.Parser{}, strings.Split(line, " ")); strings.Contains(got, "tool: internal error") {
			t.Error(got)
		}
	})
}

func TestOnlyAParserWithNegationsTakesOptionsBack(t *testing.T) {
	t.Parallel()
	var force, forceAll, noVerify bool
	options := []command.Option{
		command.Flag("--force", &force, ""), command.Flag("--no-verify", &noVerify, ""),
		command.Implied("--for", ""), command.Flag("--force-all", &forceAll, ""),
	}
	git := command.Parser{Options: options, Negations: true}
	_, err := git.Parse(nil, []string{"--force", "--no-verify", "--no-force", "--verif"})
	if err != nil || force || noVerify {
		t.Errorf("force=%v, noVerify=%v, error %v", force, noVerify, err)
	}
	if _, err := git.Parse(nil, []string{"--no-for"}); err == nil || err.Error() != "unrecognized option '--no-for'" {
		t.Errorf("--no-for gave %v", err)
	}
	if _, err := (command.Parser{Options: options}).Parse(nil, []string{"--no-force"}); err == nil {
		t.Error("a GNU command took --no-force")
	}
}
