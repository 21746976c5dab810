package shellbackend

import (
	"slices"
	"sync"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/archive"
	"github.com/computerfs/computerfs/shellbackend/internal/awk"
	"github.com/computerfs/computerfs/shellbackend/internal/bash"
	"github.com/computerfs/computerfs/shellbackend/internal/binary"
	"github.com/computerfs/computerfs/shellbackend/internal/calculate"
	"github.com/computerfs/computerfs/shellbackend/internal/compare"
	"github.com/computerfs/computerfs/shellbackend/internal/curl"
	"github.com/computerfs/computerfs/shellbackend/internal/files"
	"github.com/computerfs/computerfs/shellbackend/internal/find"
	"github.com/computerfs/computerfs/shellbackend/internal/jq"
	"github.com/computerfs/computerfs/shellbackend/internal/processes"
	"github.com/computerfs/computerfs/shellbackend/internal/search"
	"github.com/computerfs/computerfs/shellbackend/internal/sed"
	"github.com/computerfs/computerfs/shellbackend/internal/sqlite"
	"github.com/computerfs/computerfs/shellbackend/internal/system"
	"github.com/computerfs/computerfs/shellbackend/internal/text"
)

// sharedPrograms are those of /usr/bin that keep nothing for a shell.
var sharedPrograms = sync.OnceValue(func() *bash.Programs {
	return bash.OwnPrograms().With(slices.Concat(
		archive.Commands, awk.Commands, binary.Commands, calculate.Commands, compare.Commands,
		curl.Commands, files.Commands, find.Commands, jq.Commands, processes.Commands, search.Commands,
		sed.Commands, system.Commands, text.Commands,
	))
})

// programsWith returns one shell's programs. Each shell's sqlite3 has a budget of memory of its own.
func programsWith(added []command.Command) *bash.Programs {
	return sharedPrograms().With(slices.Concat(sqlite.Commands(), added))
}
