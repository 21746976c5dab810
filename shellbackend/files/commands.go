// Package files holds the commands that list, make, move and remove files.
package files

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{
	basenameCommand, chgrpCommand, chmodCommand, chownCommand, cpCommand, dfCommand, dirnameCommand,
	installCommand, linkCommand, lnCommand, lsCommand, mkdirCommand, mkfifoCommand, mktempCommand, mvCommand,
	readlinkCommand, realpathCommand, rmCommand, rmdirCommand, statCommand, syncCommand, touchCommand,
	truncateCommand, unlinkCommand,
}
