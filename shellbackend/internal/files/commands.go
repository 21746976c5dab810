// Package files holds the programs that list, make, move and remove files.
package files

import "github.com/computerfs/computerfs/command"

// Commands lists the package's commands.
var Commands = []command.Command{
	basenameCommand, chgrpCommand, chmodCommand, chownCommand, cpCommand, csplitCommand, ddCommand, dfCommand,
	dirnameCommand, duCommand, fileCommand, installCommand, linkCommand, lnCommand, lsCommand, mkdirCommand,
	mkfifoCommand, mktempCommand, mvCommand, readlinkCommand, realpathCommand, rmCommand, rmdirCommand, splitCommand,
	statCommand, syncCommand, touchCommand, treeCommand, truncateCommand, unlinkCommand,
}
