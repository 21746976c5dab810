package shellbackend

import (
	"slices"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/archive"
	"github.com/computerfs/computerfs/shellbackend/awk"
	"github.com/computerfs/computerfs/shellbackend/binary"
	"github.com/computerfs/computerfs/shellbackend/calculate"
	"github.com/computerfs/computerfs/shellbackend/compare"
	"github.com/computerfs/computerfs/shellbackend/curl"
	"github.com/computerfs/computerfs/shellbackend/files"
	"github.com/computerfs/computerfs/shellbackend/find"
	"github.com/computerfs/computerfs/shellbackend/jq"
	"github.com/computerfs/computerfs/shellbackend/search"
	"github.com/computerfs/computerfs/shellbackend/sed"
	"github.com/computerfs/computerfs/shellbackend/system"
	"github.com/computerfs/computerfs/shellbackend/text"
)

// standardCommands returns the programs of /usr/bin, but for the shell's own.
func standardCommands() []command.Command {
	return slices.Concat(
		archive.Commands, awk.Commands, binary.Commands, calculate.Commands, compare.Commands,
		curl.Commands, files.Commands, find.Commands, jq.Commands, search.Commands, sed.Commands,
		system.Commands, text.Commands,
	)
}
