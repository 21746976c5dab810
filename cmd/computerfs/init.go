package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/units"
)

func initCommand(workspace *workspaceFlag) *cobra.Command {
	var quota sizeFlag
	var identity computerfs.Identity
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Create a workspace, or change its cap or git identity",
		Example: `  computerfs init --quota 2GB --git-name Agent --git-email agent@example.com`,
		Args:    operands(0, 0),
		RunE: func(*cobra.Command, []string) error {
			return workspace.with(computerfs.Options{Quota: int64(quota)}, func(w *computerfs.Workspace) error {
				return w.SetGitIdentity(identity)
			})
		},
	}
	cmd.Flags().Var(&quota, "quota", "the cap on stored bytes, such as 50MB (10GB for a new workspace)")
	cmd.Flags().StringVar(&identity.Name, "git-name", "", "the default `NAME` on commits")
	cmd.Flags().StringVar(&identity.Email, "git-email", "", "the default `EMAIL` on commits")
	return cmd
}

// sizeFlag is a number of bytes: 50MB and 1.5GB are decimal, and 64MiB is binary.
type sizeFlag int64

func (s *sizeFlag) String() string { return strconv.FormatInt(int64(*s), 10) }
func (s *sizeFlag) Type() string   { return "SIZE" }

func (s *sizeFlag) Set(text string) error {
	suffix := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(text[:len(text)-len(suffix)], 64)
	unit, unitErr := int64(1), error(nil)
	if suffix = strings.ToUpper(strings.TrimSpace(suffix)); suffix != "" && suffix != "B" {
		unit, unitErr = units.Parse("1" + strings.Replace(suffix, "I", "i", 1))
	}
	if bytes := number * float64(unit); err == nil && unitErr == nil && bytes >= 1 && bytes < math.MaxInt64/200 {
		*s = sizeFlag(bytes)
		return nil
	}
	return fmt.Errorf("want a size such as 50MB, 10GB or 512MiB")
}
