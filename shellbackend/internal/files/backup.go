package files

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/pure/wording"
)

type backupMethod int

const (
	noBackup backupMethod = iota
	simpleBackup
	// existingBackup is numbered if the file has numbered backups already, and else simple.
	existingBackup
	numberedBackup
)

// backup says how a file is kept when another takes its name.
type backup struct {
	method backupMethod
	suffix string
}

func (b *backup) options(env *command.Env) []command.Option {
	choose := func(name string) error {
		names := []string{"none", "off", "simple", "never", "existing", "nil", "numbered", "t"}
		name, err := command.Choose("backup type", cmp.Or(name, env.Getenv("VERSION_CONTROL"), "existing"), names...)
		b.method = backupMethod(slices.Index(names, name) / 2)
		return err
	}
	return []command.Option{
		command.Func("-b", choose, "keep each replaced file under another name"),
		command.Func("--backup[=METHOD]", choose, "as -b: none, simple, existing or numbered"),
		command.Func("-S --suffix=SUFFIX", func(suffix string) error {
			b.suffix = suffix
			if b.method != noBackup {
				return nil
			}
			return choose("")
		}, "end a backup's name with SUFFIX, not ~"),
	}
}

// make moves target aside if backups are wanted, and returns its new name.
// It refuses to land on source, which the caller has yet to read.
func (b *backup) make(env *command.Env, source, target string) (string, error) {
	if b.method == noBackup {
		return "", nil
	}
	name := b.nameFor(env, trimSlashes(target))
	if isSameEntry(env, source, name) {
		done := map[string]string{"mv": "moved", "ln": "linked"}[env.Name]
		return "", command.Errorf("backing up %s might destroy source;  %s not %s",
			wording.Quote(target), wording.Quote(source), cmp.Or(done, "copied"))
	}
	return name, failed("cannot backup", target, env.FS.Rename(target, name))
}

// restoreBackup puts a backup back after the new file could not be made.
func restoreBackup(env *command.Env, name, target string) {
	if name != "" {
		report(env, failed("cannot un-backup", target, env.FS.Rename(name, target)))
	}
}

func (b *backup) nameFor(env *command.Env, target string) string {
	highest := 0
	if b.method != simpleBackup {
		entries, _ := env.FS.ReadDir(parentOf(target)) // the rename reports a directory that is gone
		for _, entry := range entries {
			if rest, ok := strings.CutPrefix(entry.Name, lastPart(target)+".~"); ok && strings.HasSuffix(rest, "~") {
				number, _ := strconv.Atoi(strings.TrimSuffix(rest, "~"))
				highest = max(highest, number)
			}
		}
	}
	if highest == 0 && b.method != numberedBackup {
		return target + cmp.Or(b.suffix, env.Getenv("SIMPLE_BACKUP_SUFFIX"), "~")
	}
	return target + ".~" + strconv.Itoa(highest+1) + "~"
}
