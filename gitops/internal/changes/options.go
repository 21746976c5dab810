package changes

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/pathspec"
	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/regex"
)

// Format is a set of the forms in which changes are printed.
type Format uint

// Each form is named for its option. Those from NameOnly on exclude all others.
const (
	Patch Format = 1 << iota
	Raw
	NumStat
	Stat
	ShortStat
	DirStat
	Summary
	NameOnly
	NameStatus
	Check
	NoOutput
)

// usualIndicators start a new, an old and an unchanged line.
const usualIndicators = "+- "

// Options say what is listed and how it is printed.
type Options struct {
	Format Format
	Paths  pathspec.Set
	// TopLevel lists a subtree in place of its files, and ShowTrees before them.
	TopLevel, ShowTrees bool
	Reverse             bool
	// Relative is a prefix that paths must have, and are shown without.
	Relative string
	// Statuses is the value of --diff-filter.
	Statuses string
	// IgnoreSubmodules is the value of --ignore-submodules. UsuallyIgnored stands in for it where a
	// submodule has no setting of its own.
	IgnoreSubmodules, UsuallyIgnored string

	Detect                    Detection
	MinimumScore, RenameLimit int
	// NoEmptyRenames keeps empty files apart, as a merge does.
	NoEmptyRenames bool
	// OnlyRenamedTo, if set, is the one added file whose source is sought.
	OnlyRenamedTo string

	Lines            diff.Options
	Layout           diff.Layout
	IgnoreBlankLines bool
	IgnoredLines     *regex.Regexp
	// Abbrev is the least length of an object's name, or 0 for the usual one. FullRaw and
	// FullIndex show it whole in the raw form and in a patch.
	Abbrev             int
	FullRaw, FullIndex bool
	// NoAbbrev asks for whole names in the commits around the changes too.
	NoAbbrev             bool
	AsText, Binary       bool
	OldPrefix, NewPrefix string
	Color                bool
	NulTerminated        bool
	// StatWidth is 0 for the terminal's, less Indent. BarWidth is 0 for what that leaves.
	StatWidth, BarWidth, Indent int
	// FoldCase applies to -S and -G.
	FoldCase bool
	// ExitCode asks for status 1 if there are differences.
	ExitCode bool
	// OutputFile is the value of --output.
	OutputFile string
	// LinePrefix is the value of --line-prefix, which the caller's stream must add.
	LinePrefix string
	// Textconv and External let the programs that the settings name convert files, and show changes.
	Textconv, External bool
	// NoIndex says that paths start at the current directory, and not at the top of the working tree.
	NoIndex bool
	// ShowsPlaceholders lists a file that git add -N has named as staged, and empty.
	ShowsPlaceholders bool
	// NeedsFirstPath makes it an error that the file of --skip-to or --rotate-to has not changed.
	NeedsFirstPath bool

	statNameWidth, statCount                int
	compactSummary, omitDeleted, bareBlanks bool
	moved                                   moveFinder
	submoduleForm                           string
	orderFile, firstPath                    string
	skipsToFirst                            bool
	// indicators stand for usualIndicators. spaceSigns are those of the lines whose bad white space is shown.
	indicators, spaceSigns string
	dirStat                dirStatOptions
	words                  *wordStyle
	wordPattern            string
	counted, touched       string
	objects                []object.ID
	countsRegex, keepAll   bool
	sought, wordFinder     *regex.Regexp
	// mnemonic and hasPrefixes say whether the prefixes may tell what is being compared.
	mnemonic, hasPrefixes bool
}

// NamePrefixes says what is being compared, for diff.mnemonicPrefix.
func (o *Options) NamePrefixes(old, new string) {
	if o.mnemonic && !o.hasPrefixes {
		o.OldPrefix, o.NewPrefix = old, new
	}
}

func (o *Options) dropPrefixes() { o.OldPrefix, o.NewPrefix, o.hasPrefixes = "", "", true }

func (o *Options) setAlgorithm(name string) error {
	o.Lines.Minimal = name == "minimal"
	switch strings.ToLower(name) {
	case "myers", "default", "minimal":
		o.Lines.Algorithm = diff.Myers
	case "patience":
		o.Lines.Algorithm = diff.Patience
	case "histogram":
		o.Lines.Algorithm = diff.Histogram
	default:
		return command.Usagef(`option diff-algorithm accepts "myers", "minimal", "patience" and "histogram"`)
	}
	return nil
}

func (d *Differ) setRelative(prefix string) error {
	d.Relative = prefix
	if prefix == "" && d.repo != nil {
		d.Relative = d.repo.Prefix
	}
	return nil
}

// SetScore reads "90%", or digits that follow a decimal point.
func (o *Options) SetScore(text string) error {
	number, percent := strings.CutSuffix(text, "%")
	if !percent && !strings.Contains(number, ".") {
		number = "0." + cmp.Or(number, "5")
	}
	share, err := strconv.ParseFloat(number, 64)
	if err != nil || !(share >= 0) {
		return command.Usagef("invalid argument to find-renames")
	}
	if percent {
		share /= 100
	}
	o.MinimumScore = cmp.Or(int(min(share, 1)*fullScore+0.5), fullScore/2)
	return nil
}

func (o *Options) setStat(sizes string) error {
	o.Format |= Stat
	targets := []*int{&o.StatWidth, &o.statNameWidth, &o.statCount}
	for i, text := range strings.SplitN(sizes, ",", len(targets)) {
		size, err := strconv.ParseUint(cmp.Or(text, "0"), 10, 24)
		if err != nil {
			return command.Usagef("invalid --stat value: %s", sizes)
		}
		*targets[i] = cmp.Or(int(size), *targets[i])
	}
	return nil
}
