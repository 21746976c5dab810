// Package flags holds the command-line flags that both programs take.
package flags

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/units"
)

// Shell adds the flags that say what the embedded shell's scripts may reach and use.
func Shell(cmd *cobra.Command, allowHosts *[]string, limits *computerfs.Limits) {
	flags := cmd.Flags()
	flags.StringArrayVar(allowHosts, "allow-host", nil,
		"let curl and git reach `HOST[:PORT]`, or *.example.com; repeat for more")
	flags.Var((*Size)(&limits.MemoryBytes), "max-memory", "a script's memory limit (default 1GiB)")
	flags.Var((*Size)(&limits.ScriptBytes), "max-script", "the limit on a script's size (default 16MiB)")
	flags.IntVar(&limits.CallDepth, "max-depth", 0, "the limit of `N` nested calls (default 1000)")
	flags.IntVar(&limits.Jobs, "max-jobs", 0, "the limit of `N` running jobs (default 1000)")
}

// Size is a number of bytes: 50MB and 1.5GB are decimal, and 64MiB is binary.
type Size int64

func (s *Size) String() string { return strconv.FormatInt(int64(*s), 10) }

// Type names the value in help.
func (s *Size) Type() string { return "SIZE" }

// Set parses a size.
func (s *Size) Set(text string) error {
	suffix := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(text[:len(text)-len(suffix)], 64)
	unit, unitErr := int64(1), error(nil)
	if suffix = strings.ToUpper(strings.TrimSpace(suffix)); suffix != "" && suffix != "B" {
		unit, unitErr = units.Parse("1" + strings.Replace(suffix, "I", "i", 1))
	}
	if bytes := number * float64(unit); err == nil && unitErr == nil && bytes >= 1 && bytes < math.MaxInt64/200 {
		*s = Size(bytes)
		return nil
	}
	return errors.New("want a size such as 50MB, 10GB or 512MiB")
}
