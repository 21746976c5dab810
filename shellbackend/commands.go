package shellbackend

import (
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/archive"
	"github.com/computerfs/computerfs/shellbackend/internal/awk"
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

// standardCommands returns the programs of /usr/bin, but for the shell's own.
func standardCommands() []command.Command {
	return slices.Concat(
		archive.Commands, awk.Commands, binary.Commands, calculate.Commands, compare.Commands,
		curl.Commands, files.Commands, find.Commands, jq.Commands, processes.Commands, search.Commands,
		sed.Commands, sqlite.Commands(), system.Commands, text.Commands,
	)
}
