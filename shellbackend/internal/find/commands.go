// Package find holds find and xargs.
package find

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{findCommand, xargsCommand}
