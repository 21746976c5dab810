// Package text holds the commands that filter lines.
package text

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{}
