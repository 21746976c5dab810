//go:build !amd64 && !arm64

package guest

import (
	"errors"
	"runtime"
)

func filterThread() error {
	return errors.New("system calls can be filtered on amd64 and arm64, and not on " + runtime.GOARCH)
}
