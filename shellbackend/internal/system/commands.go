// Package system holds the programs that tell of the environment, and those that run another
// program in a changed one.
package system

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{
	archCommand, clearCommand, dateCommand, envCommand, envsubstCommand, flockCommand, getoptCommand, groupsCommand,
	hostnameCommand, idCommand, niceCommand, nohupCommand, nprocCommand, printenvCommand, sleepCommand,
	stdbufCommand, timeoutCommand, ttyCommand, unameCommand, whichCommand, whoamiCommand,
}
