//go:build !linux

package storetest

import "errors"

func tryNamespaces() error { return errors.ErrUnsupported }
