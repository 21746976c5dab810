// Package compare holds diff, cmp and patch.
package compare

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{}
