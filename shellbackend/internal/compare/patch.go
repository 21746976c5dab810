package compare

import (
	"errors"
	"io"
	"math"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/patch"
	"github.com/computerfs/computerfs/internal/pure/wording"
	"github.com/computerfs/computerfs/sqlfs"
)

type patcher struct {
	env *command.Env
	fs  *sqlfs.FS
	// messages is the standard output, unless the patched text goes there.
	messages io.Writer

	target, input, output, rejectFile, directory string
	// strip is negative to keep only the last part of a name.
	strip, fuzz                                                int
	reverse, forwardOnly, batch, force, looseSpace, keepCR     bool
	quiet, verbose, dryRun, removeEmpty                        bool
	backUp, backUpMismatch                                     bool
	backupPrefix, backupBasePrefix, backupSuffix, backupMethod string

	// format, if set, is the only one to read.
	format *patch.Format
	// written holds the files that this run has backed up or begun.
	written map[string]bool
}

func (p *patcher) parse() error {
	operands, err := p.env.Parse(
		command.Count("-p --strip=COUNT", &p.strip, "drop COUNT leading directories from names"),
		command.Count("-F --fuzz=LINES", &p.fuzz, "overlook up to LINES of context (2)"),
		command.Flag("-l --ignore-whitespace", &p.looseSpace, "let any blanks match any others"),
		command.Set("-u --unified", &p.format, new(patch.Unified), "read only unified diffs"),
		command.Set("-c --context", &p.format, new(patch.Context), "read only context diffs"),
		command.Set("-n --normal", &p.format, new(patch.Normal), "read only normal diffs"),
		command.Flag("-N --forward", &p.forwardOnly, "skip a patch that is already applied"),
		command.Flag("-R --reverse", &p.reverse, "undo the patch"),
		command.Text("-i --input=FILE", &p.input, "read the patch from FILE"),
		command.Text("-o --output=FILE", &p.output, "write the result to FILE, or - for the output"),
		command.Text("-r --reject-file=FILE", &p.rejectFile, "write failed hunks to FILE, or - for nowhere"),
		command.Flag("-E --remove-empty-files", &p.removeEmpty, "remove a file that ends up empty"),
		command.Flag("-b --backup", &p.backUp, "keep each original"),
		command.Flag("--backup-if-mismatch", &p.backUpMismatch, "keep it if a hunk did not fit exactly"),
		command.Set("--no-backup-if-mismatch", &p.backUpMismatch, false, "do not"),
		command.Func("-V --version-control=METHOD", func(method string) (err error) {
			p.backupMethod, err = command.Choose("--version-control", method,
				"none", "off", "simple", "never", "existing", "nil", "numbered", "t")
			return err
		}, "name backups: simple, numbered or existing"),
		command.Text("-B --prefix=PREFIX", &p.backupPrefix, "put PREFIX before a backup's path"),
		command.Text("-Y --basename-prefix=PREFIX", &p.backupBasePrefix, "put PREFIX before a backup's name"),
		command.Text("-z --suffix=SUFFIX", &p.backupSuffix, "end a backup's name with SUFFIX (.orig)"),
		command.Flag("-t --batch", &p.batch, "reverse a patch that looks reversed"),
		command.Flag("-f --force", &p.force, "never take a patch as reversed"),
		command.Flag("-s --quiet --silent", &p.quiet, "only report failures"),
		command.Flag("--verbose", &p.verbose, "report every hunk"),
		command.Flag("--dry-run", &p.dryRun, "change nothing"),
		command.Text("-d --directory=DIR", &p.directory, "work in DIR"),
		command.Flag("--binary", &p.keepCR, "keep the carriage returns of a CRLF patch"),
	)
	if err != nil {
		return err
	}
	if len(operands) > 2 {
		return command.Usagef("%s: extra operand", operands[2])
	}
	if len(operands) > 0 {
		p.target = operands[0]
	}
	if len(operands) > 1 {
		p.input = operands[1]
	}
	p.fuzz = min(p.fuzz, math.MaxInt32)
	return nil
}

func runPatch(env *command.Env) error {
	p := patcher{
		env: env, fs: env.FS, messages: env.Stdout, input: "-", strip: -1, fuzz: 2, backUpMismatch: true,
		written: map[string]bool{},
	}
	if err := p.parse(); err != nil {
		return pointToHelp(env, err)
	}
	if p.output == "-" {
		p.messages = env.Stderr()
	}
	if err := p.applyAll(); err != nil {
		return command.Errorf("**** %w", err)
	}
	return nil
}

func (p *patcher) readInput() (text []byte, err error) {
	if p.directory != "" {
		if p.fs, err = p.fs.Chdir(p.directory); err != nil {
			return nil, command.Errorf("Can't change to directory %s : %w", wording.QuoteIfNeeded(p.directory), err)
		}
	}
	if p.input == "-" {
		return io.ReadAll(p.env.Stdin)
	}
	if text, err = p.fs.ReadFile(p.input); err != nil {
		return nil, command.Errorf("Can't open patch file %s : %w", wording.QuoteIfNeeded(p.input), err)
	}
	return text, nil
}

func (p *patcher) applyAll() error {
	text, err := p.readInput()
	if err != nil {
		return err
	}
	reader := patch.NewReader(text)
	reader.KeepCR = p.keepCR
	for first := true; ; {
		file, err := reader.Next()
		if errors.Is(err, io.EOF) {
			if first && len(text) > 0 {
				return errors.New("Only garbage was found in the patch input.")
			}
			p.sayVerbose("done\n")
			return nil
		}
		if p.format != nil && err == nil && file.Format != *p.format {
			continue
		}
		job := patchJob{patcher: p, file: file, unreadable: err}
		job.introduce(first)
		first = false
		if err := job.run(); err != nil {
			return err
		}
	}
}
