// Package splice joins two connections.
package splice

import (
	"context"
	"io"
	"net"
	"sync"
)

// Join copies both ways until both have ended, one has failed or ctx has ended, and closes the two.
// The end of one way is passed on by CloseWrite. To a connection that lacks it, that ends both.
func Join(ctx context.Context, a, b net.Conn) {
	closeBoth := func() {
		_ = a.Close()
		_ = b.Close()
	}
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		half, ok := to.(interface{ CloseWrite() error })
		if err != nil || !ok || half.CloseWrite() != nil {
			closeBoth()
		}
	}
	var passing sync.WaitGroup
	passing.Go(func() { pass(a, b) })
	pass(b, a)
	passing.Wait()
}
