package guest

import "golang.org/x/sys/unix"

const nativeABI = unix.AUDIT_ARCH_AARCH64

// nativeCalls are allowed beside [commonCalls].
var nativeCalls = [...]uint32{}
