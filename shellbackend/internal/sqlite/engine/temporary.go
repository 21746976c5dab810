package engine

import "io"

const blockSize = 32 << 10

// temporary is a file in memory, which counts against the script's limit.
type temporary struct {
	process *Process
	blocks  []*[blockSize]byte
	length  int64
}

func (t *temporary) ReadAt(p []byte, offset int64) (count int, err error) {
	wanted := p[:max(0, min(int64(len(p)), t.length-offset))]
	for count < len(wanted) {
		count += copy(wanted[count:], t.from(offset+int64(count)))
	}
	if count < len(p) {
		return count, io.EOF
	}
	return count, nil
}

func (t *temporary) WriteAt(p []byte, offset int64) (count int, err error) {
	if err := t.extend(offset + int64(len(p))); err != nil {
		return 0, err
	}
	for count < len(p) {
		count += copy(t.from(offset+int64(count)), p[count:])
	}
	return count, nil
}

// from returns the rest of the block that holds an offset.
func (t *temporary) from(offset int64) []byte { return t.blocks[offset/blockSize][offset%blockSize:] }

func (t *temporary) extend(length int64) error {
	for int64(len(t.blocks))*blockSize < length {
		if !t.process.Reserve(blockSize) {
			t.process.Release(blockSize)
			return ErrMemory
		}
		t.blocks = append(t.blocks, new([blockSize]byte))
	}
	t.length = max(t.length, length)
	return nil
}

func (t *temporary) Truncate(length int64) error {
	if length >= t.length {
		return t.extend(length)
	}
	clear(t.from(length))
	t.keepBlocks(int(length/blockSize) + 1)
	t.length = length
	return nil
}

func (t *temporary) keepBlocks(count int) {
	t.process.Release((len(t.blocks) - count) * blockSize)
	clear(t.blocks[count:])
	t.blocks = t.blocks[:count]
}

func (t *temporary) Flush() error         { return nil }
func (t *temporary) size() (int64, error) { return t.length, nil }
