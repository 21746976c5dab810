package flags

import (
	"errors"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
)

// MachineLimits adds the limits that only the Linux backend has. Its memory comes from [Shell]'s flag.
func MachineLimits(cmd *cobra.Command, linux *computerfs.LinuxOptions) {
	cmd.Flags().Var((*Count)(&linux.Processes), "max-processes",
		"linux backend: allow at most `N` processes and threads (default 4096)")
	cmd.Flags().Var((*share)(&linux.CPUs), "max-cpus",
		"linux backend: limit CPU time to `N` cores, such as 0.5 or 2")
}

// share is a number of processors.
type share float64

func (s *share) Set(text string) error {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) || number < 0.01 {
		return errors.New("give a number of processors, 0.01 or more")
	}
	*s = share(number)
	return nil
}

func (s *share) String() string { return strconv.FormatFloat(float64(*s), 'g', -1, 64) }
func (s *share) Type() string   { return "number" }
