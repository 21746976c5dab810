// Package files holds the commands that list, make, move and remove files.
package files

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{}
