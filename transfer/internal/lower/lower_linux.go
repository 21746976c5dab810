package lower

import "golang.org/x/sys/unix"

const keepAccessTime = unix.O_NOATIME
