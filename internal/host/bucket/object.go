package bucket

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/computerfs/computerfs/internal/wiring"
)

const (
	blockSize    = 4 << 20
	maxReadAhead = 4 // blocks
)

// object is an open file: one version of a key.
type object struct {
	ctx  context.Context
	key  blockKey
	size int64

	mutex sync.Mutex // guards the fields below
	// current is the block last read, and streak how many in a row led up to it.
	current *block
	streak  int64
}

func (s *source) Open(ctx context.Context, path string) (wiring.SourceFile, error) {
	attr, etag, err := s.describe(ctx, path)
	if err != nil {
		return nil, err
	}
	return &object{ctx: ctx, key: blockKey{source: s, path: path, etag: etag}, size: attr.Size}, nil
}

func (o *object) Close() error { return nil }

func (o *object) ReadAt(p []byte, offset int64) (count int, err error) {
	for count < len(p) {
		at := offset + int64(count)
		if at >= o.size {
			return count, io.EOF
		}
		needed := o.blockAt(at / blockSize)
		if err := needed.await(o.ctx); err != nil {
			return count, err
		}
		if needed.err != nil {
			o.mutex.Lock()
			o.current = nil // so that the next read asks again
			o.mutex.Unlock()
			if errors.Is(needed.err, errAbandoned) {
				continue
			}
			return count, needed.err
		}
		count += copy(p[count:], needed.data[at%blockSize:])
	}
	return count, nil
}

// blockAt returns a block, and reads further ahead the longer the reader goes in order.
func (o *object) blockAt(index int64) *block {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.current != nil && o.current.key.index == index {
		return o.current
	}
	o.streak++
	if o.current == nil || o.current.key.index != index-1 {
		o.streak = 0
	}
	o.current = o.request(index)
	for next := index + 1; next <= index+min(2*o.streak, maxReadAhead) && next*blockSize < o.size; next++ {
		o.request(next)
	}
	return o.current
}

func (o *object) request(index int64) *block {
	key, s := o.key, o.key.source
	key.index = index
	return s.buckets.blocks.get(o.ctx, key, min(blockSize, o.size-index*blockSize), func(wanted *block) {
		defer close(wanted.done)
		if wanted.err = s.explain(s.fetchBlock(wanted, o.size)); wanted.err != nil {
			s.buckets.blocks.drop(key)
		}
	})
}
