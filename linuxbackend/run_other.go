//go:build !linux

package linuxbackend

import (
	"context"
	"errors"
)

// Run fails: the sandbox is made of Linux's namespaces.
func Run(context.Context, string, Config) (int, error) {
	return 0, errors.New("the Linux backend needs a Linux host")
}
