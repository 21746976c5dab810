package changes

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/colors"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

// configureAll reads the settings that plumbing follows too.
func (d *Differ) configureAll(settings config.Config) {
	d.RenameLimit = settings.Int("diff.renameLimit", 1000)
	d.Lines.NoIndentHeuristic = !settings.Bool("diff.indentHeuristic", true)
	d.bareBlanks = settings.Bool("diff.suppressBlankEmpty", settings.Bool("diff.suppress-blank-empty", false))
	d.apply(settings, "diff.wsErrorHighlight", d.setSpaceSigns)
	d.dirStat = dirStatOptions{unit: "changes", least: 30}
	if err := d.dirStat.set(settings.Get("diff.dirstat")); err != nil {
		d.git.Notef("warning: Found errors in 'diff.dirstat' config variable:\n%w", err)
	}
}

// configure reads those that only the commands for people follow.
func (d *Differ) configure(settings config.Config) {
	switch settings.Word("diff.renames") {
	case "false":
	case "copy", "copies":
		d.Detect = DetectCopies
	default:
		settings.Bool("diff.renames", true)
		d.Detect = DetectRenames
	}
	d.UsuallyIgnored = settings.Get("diff.ignoreSubmodules")
	d.apply(settings, "diff.context", setCount(&d.Lines.Context))
	d.apply(settings, "diff.interHunkContext", setCount(&d.Layout.Between))
	d.BarWidth = settings.Int("diff.statGraphWidth", 0)
	d.mnemonic = settings.Bool("diff.mnemonicPrefix", false)
	d.Color = colors.Wanted(settings, "color.diff")
	d.apply(settings, "diff.colorMoved", d.moved.setMode)
	d.apply(settings, "diff.colorMovedWS", d.moved.setSpacing)
	d.apply(settings, "diff.orderFile", d.setOrderFile)
	d.apply(settings, "diff.algorithm", d.setAlgorithm)
	if settings.Bool("diff.noprefix", false) {
		d.dropPrefixes()
	}
	if settings.Bool("diff.relative", false) {
		fatal.Check(d.setRelative(""))
	}
}

// apply hands a setting, if there is one, to what reads the option of the same meaning.
func (d *Differ) apply(settings config.Config, key string, set func(value string) error) {
	entry, ok := settings.Lookup(key)
	if !ok {
		return
	}
	if entry.Bare {
		entry.Value = "true"
	}
	if err := set(entry.Value); err != nil {
		d.git.Notef("error: %w", err)
		fatal.Check(entry.Fault())
	}
}

func setCount(target *int) func(value string) error {
	return func(value string) error {
		count, err := strconv.ParseUint(value, 10, 31)
		*target = int(count)
		if err != nil {
			return fmt.Errorf("invalid number: '%s'", value)
		}
		return nil
	}
}

// setOrderFile reads diff.orderFile, whose path starts at the top of the working tree.
func (d *Differ) setOrderFile(name string) error {
	d.orderFile = d.git.ExpandHome(name)
	if d.repo != nil && !path.IsAbs(d.orderFile) {
		d.orderFile = path.Join(d.repo.WorkTree, d.orderFile)
	}
	return nil
}

// Settle checks the options against each other once all are read, and applies GIT_DIFF_OPTS.
func (d *Differ) Settle() {
	d.Forms()
	d.git.RefuseVariable("GIT_PRINT_SHA1_ELLIPSIS", "false")
	switch {
	case min(len(d.counted), 1)+min(len(d.touched), 1)+min(len(d.objects), 1) > 1:
		fatal.Stopf("options '-G', '-S', and '--find-object' cannot be used together")
	case d.touched != "" && d.countsRegex:
		fatal.Stopf("options '-G' and '--pickaxe-regex' cannot be used together, use '--pickaxe-regex' with '-S'")
	case len(d.objects) > 0 && d.keepAll:
		fatal.Stopf("options '--pickaxe-all' and '--find-object' cannot be used together, " +
			"use '--pickaxe-all' with '-G' and '-S'")
	}
	for _, option := range [...]string{"--unified=", "-u"} {
		if lines, ok := strings.CutPrefix(d.git.Getenv("GIT_DIFF_OPTS"), option); ok {
			fatal.Check(setCount(&d.Lines.Context)(lines))
		}
	}
}
