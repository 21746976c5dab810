package main

import (
	"context"
	"io"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// keyboard is the terminal's input. A read gives up when its borrower's time is over, so that a
// command which was interrupted takes nothing from the next prompt.
type keyboard struct {
	owner atomic.Pointer[context.Context]
}

func newKeyboard(ctx context.Context) *keyboard {
	keys := &keyboard{}
	keys.owner.Store(&ctx)
	return keys
}

func (k *keyboard) lendUntil(ctx context.Context) (takeBack func()) {
	owner := k.owner.Swap(&ctx)
	return func() { k.owner.Store(owner) }
}

func (k *keyboard) Read(p []byte) (int, error) { return borrowedKeys{*k.owner.Load()}.Read(p) }

// borrowedKeys is the terminal's input until a context ends.
type borrowedKeys struct{ ctx context.Context }

func (k borrowedKeys) Read(p []byte) (int, error) {
	const pollMilliseconds = 50
	for k.ctx.Err() == nil {
		ready, _ := unix.Poll([]unix.PollFd{{Fd: 0, Events: unix.POLLIN}}, pollMilliseconds)
		if ready > 0 && k.ctx.Err() == nil {
			return os.Stdin.Read(p)
		}
	}
	return 0, io.EOF
}
