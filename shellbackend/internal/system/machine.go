package system

import (
	"cmp"
	"errors"
	"runtime"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
)

var unameCommand = command.Command{
	Name: "uname", Usage: "[OPTION]...", Summary: "Describe the system that the shell stands in for.", Run: uname,
}

var archCommand = command.Command{Name: "arch", Summary: "Print the processor's architecture.", Run: arch}

var hostnameCommand = command.Command{
	Name: "hostname", Usage: "[OPTION]", Summary: "Print the system's name, which is not the host's.", Run: hostname,
}

var nprocCommand = command.Command{
	Name: "nproc", Usage: "[OPTION]...", Summary: "Print how many processors commands can use.", Run: nproc,
}

var ttyCommand = command.Command{
	Name: "tty", Usage: "[OPTION]", Summary: "Say that the input is not a terminal.", UsageStatus: 2, Run: tty,
}

const nodeName = "computerfs"

func architecture() string {
	return cmp.Or(map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH], runtime.GOARCH)
}

func uname(env *command.Env) error {
	const unknown = "unknown"
	facts := []struct {
		spelling, help, value string
		wanted                bool
	}{
		{spelling: "-s --kernel-name", help: "the kernel (the default)", value: "Linux"},
		{spelling: "-n --nodename", help: "the system's name", value: nodeName},
		{spelling: "-r --kernel-release", help: "the kernel's release", value: "6.1.0"},
		{spelling: "-v --kernel-version", help: "the kernel's build", value: "#1 SMP"},
		{spelling: "-m --machine", help: "the architecture", value: architecture()},
		{spelling: "-p --processor", help: "the processor", value: unknown},
		{spelling: "-i --hardware-platform", help: "the platform", value: unknown},
		{spelling: "-o --operating-system", help: "the operating system", value: "GNU/Linux"},
	}
	var all bool
	options := []command.Option{command.Flag("-a --all", &all, "all that is known")}
	for i, fact := range facts {
		options = append(options, command.Flag(fact.spelling, &facts[i].wanted, fact.help))
	}
	if err := parseAlone(env, options...); err != nil {
		return err
	}
	var words []string
	for _, fact := range facts {
		if all && fact.value != unknown || !all && fact.wanted {
			words = append(words, fact.value)
		}
	}
	env.Stdout.Line(cmp.Or(strings.Join(words, " "), facts[0].value))
	return nil
}

func arch(env *command.Env) error {
	err := parseAlone(env)
	if err == nil {
		env.Stdout.Line(architecture())
	}
	return err
}

func hostname(env *command.Env) error {
	answer := nodeName
	operands, err := env.Parse(
		command.Implied("-s --short", "the name has no domain"),
		command.Implied("-f --fqdn --long", "the name has no domain"),
		command.Set("-i -I --ip-address --all-ip-addresses", &answer, "127.0.0.1", "print the loopback address"),
	)
	if err != nil {
		return err
	}
	if len(operands) > 0 {
		return errors.New("a script cannot change the host name")
	}
	env.Stdout.Line(answer)
	return nil
}

func nproc(env *command.Env) error {
	var all bool
	var ignored int
	err := parseAlone(env,
		command.Flag("--all", &all, "ignore OMP_NUM_THREADS"),
		command.Count("--ignore=N", &ignored, "leave out N, but never all"),
	)
	if err != nil {
		return err
	}
	count := runtime.GOMAXPROCS(0)
	if threads, _ := strconv.Atoi(env.Getenv("OMP_NUM_THREADS")); threads > 0 && !all {
		count = threads
	}
	env.Stdout.Line(strconv.Itoa(max(1, count-ignored)))
	return nil
}

func tty(env *command.Env) error {
	var silent bool
	if err := parseAlone(env, command.Flag("-s --silent --quiet", &silent, "print nothing")); err != nil {
		return err
	}
	if !silent {
		env.Stdout.Line("not a tty")
	}
	return command.Exit(1)
}
