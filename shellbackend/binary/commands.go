// Package binary holds the commands that encode, dump and sum bytes.
package binary

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{}
