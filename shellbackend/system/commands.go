// Package system holds the commands that tell about, or change, a program's surroundings.
package system

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{}
