// Package archive holds tar, zip and the compressors.
package archive

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{}
