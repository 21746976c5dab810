package main

import (
	"fmt"
	"os"
	"time"

	"github.com/computerfs/computerfs/transfer"
)

// copyWithProgress runs an import or an export, and on a terminal shows how far it is.
func copyWithProgress(exclude []string, target string, run func(transfer.Options) (transfer.Totals, error)) error {
	options := transfer.Options{Exclude: exclude, Warn: warn}
	if !isTerminal(os.Stderr) {
		_, err := run(options)
		return err
	}
	const clearLine = "\r\x1b[K"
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
	totals, err := run(options)
	fmt.Fprint(os.Stderr, clearLine)
	if err == nil {
		fmt.Fprintf(os.Stderr, "copied %s, %s, to %s\n", plural(totals.Files, "file"), formatBytes(totals.Bytes), target)
	}
	return err
}
