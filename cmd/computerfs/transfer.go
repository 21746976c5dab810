package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/computerfs/computerfs"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
	"github.com/computerfs/computerfs/transfer"
)

// standardStream is the host path that stands for a tar stream.
const standardStream = "-"

// transferFlags are what import, export and merge share.
type transferFlags struct{ transfer.Options }

func (f *transferFlags) register(cmd *cobra.Command, source string) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Only, "only", nil, "copy only `PATH`, and leave the rest for later (repeatable)")
	flags.BoolVar(&f.DryRun, "dry-run", false, "list what would change, without changing anything")
	flags.BoolVar(&f.Force, "force", false, "resolve each conflict by taking the version from the "+source)
}

func (f *transferFlags) registerPatterns(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.Exclude, "exclude", nil, "skip files that match `PATTERN`, in .gitignore syntax (repeatable)")
	flags.StringArrayVar(&f.Include, "include", nil, "also copy ignored files that match `PATTERN` (repeatable)")
	flags.BoolVar(&f.All, "all", false, "also copy every file that git ignores")
}

// run calls work with the options, and on a terminal shows how far it is.
func (f *transferFlags) run(work func(transfer.Options) (transfer.Report, error)) (transfer.Report, error) {
	options := f.Options
	options.Warn = warn
	if takesEscapes(os.Stderr) {
		const clearLine = "\r\x1b[K"
		defer fmt.Fprint(os.Stderr, clearLine)
		options.Warn = func(message string) {
			fmt.Fprint(os.Stderr, clearLine)
			warn(message)
		}
		shown := time.Now()
		options.Progress = func(totals transfer.Totals) {
			if time.Since(shown) > 100*time.Millisecond {
				shown = time.Now()
				fmt.Fprint(os.Stderr, clearLine, plural(totals.Files, "file"), ", ", formatBytes(totals.Bytes))
			}
		}
	}
	report, err := work(options)
	if _, conflicts := errors.AsType[*transfer.ConflictError](err); conflicts {
		err = fmt.Errorf("%w\nResolve the conflicts, copy the other files with --only, or overwrite these with --force.", err)
	}
	return report, err
}

// runAsCommand is run for an import or a merge, which it adds to the log and reports.
func (f *transferFlags) runAsCommand(cmd *cobra.Command, w *computerfs.Workspace, verb pastTense,
	work func(*sqlfs.FS, transfer.Options) (transfer.Report, error),
) (err error) {
	var report transfer.Report
	change := func(files *sqlfs.FS) (err error) {
		report, err = f.run(func(options transfer.Options) (transfer.Report, error) { return work(files, options) })
		return err
	}
	var result computerfs.Result
	if f.DryRun {
		err = change(w.FS())
	} else {
		result, err = w.Change(cmd.Context(), commandLine(cmd), change)
	}
	printed := reportPrinter{to: os.Stdout, verb: verb, dryRun: f.DryRun, failed: err != nil}
	if result.ChangeCount > 0 && !result.CannotUndo {
		printed.command = result.ID
	}
	printed.print(report)
	if result.CannotUndo {
		warnCannotUndo(result.ID)
	}
	return err
}

// commandLine returns a command as the log shows it.
func commandLine(cmd *cobra.Command) string {
	words := []string{cmd.Name()}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			for _, value := range list.GetSlice() {
				words = append(words, "--"+flag.Name, wording.QuoteIfNeeded(value))
			}
		} else if flag.Value.String() == "true" {
			words = append(words, "--"+flag.Name)
		}
	})
	for _, operand := range cmd.Flags().Args() {
		words = append(words, wording.QuoteIfNeeded(operand))
	}
	return strings.Join(words, " ")
}
