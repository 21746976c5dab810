package engine

// The workspace stores content in chunks, and reading one page costs as much as reading its whole chunk.
// So a locked database keeps the chunks that it has read, which makes a walk through an index several
// times faster. They are dropped with the lock, after which another program may write.

const (
	chunkSize = 64 << 10
	// cacheShare is the part of the limit on memory that one process's chunks may take.
	cacheShare = 16
)

// readCached fills a buffer, and reports whether it could.
func (f *file) readCached(buffer []byte, offset int64) bool {
	number, within := offset/chunkSize, int(offset%chunkSize)
	if within+len(buffer) > chunkSize {
		return false
	}
	chunk := f.chunks[number]
	if chunk == nil {
		chunk = f.loadChunk(number)
	}
	if chunk != nil {
		copy(buffer, chunk[within:])
	}
	return chunk != nil
}

// loadChunk returns nil if there is no room for it, or the file ends within it.
func (f *file) loadChunk(number int64) *[chunkSize]byte {
	p := f.process
	// A short transaction would only pay for the copying.
	const readsBeforeCaching = 64
	f.misses++
	hasRoom := int64(p.cachedChunks+1)*chunkSize <= p.Memory.Limit/cacheShare &&
		p.Memory.Held.Load() < p.Memory.Limit/2
	if f.misses < readsBeforeCaching || !hasRoom {
		return nil
	}
	if size, err := f.content.size(); err != nil || size < (number+1)*chunkSize {
		return nil
	}
	chunk := new([chunkSize]byte)
	if count, _ := f.content.ReadAt(chunk[:], number*chunkSize); count < chunkSize {
		return nil // the plain read that follows reports it
	}
	if f.chunks == nil {
		f.chunks = map[int64]*[chunkSize]byte{}
	}
	f.chunks[number] = chunk
	p.cachedChunks++
	p.Reserve(chunkSize)
	return chunk
}

// updateChunks copies what has been written into the chunks that hold it.
func (f *file) updateChunks(data []byte, offset int64) {
	for len(data) > 0 {
		within := int(offset % chunkSize)
		count := min(len(data), chunkSize-within)
		if chunk := f.chunks[offset/chunkSize]; chunk != nil {
			copy(chunk[within:], data[:count])
		}
		data = data[count:]
		offset += int64(count)
	}
}

func (f *file) dropChunks() {
	f.process.cachedChunks -= len(f.chunks)
	f.process.Release(len(f.chunks) * chunkSize)
	f.chunks = nil
	f.misses = 0
}
