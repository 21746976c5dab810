// Package calculate holds bc and expr.
package calculate

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{}
