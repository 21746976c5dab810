package text

import (
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
)

// memoryShare returns how much input a command may hold before it spills: most, or less under a low
// limit on the script's memory. It leaves room for copies, the collector and a pipeline's other stages.
func memoryShare(env *command.Env, most int) int {
	const share, least = 10, 256 << 10
	shell, limited := env.Shell.(lowlevel.Kernel)
	if !limited {
		return most
	}
	return int(min(int64(most), max(least, shell.Limit()/share)))
}
