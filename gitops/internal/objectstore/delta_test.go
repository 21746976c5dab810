package objectstore

import "testing"

func FuzzADeltaGivesItsDeclaredSizeOrFails(f *testing.F) {
	f.Add([]byte("hello"), []byte("\x05\x06\x91\x01\x04\x02!!"))
	f.Add([]byte{}, []byte("\x00\xff\xff\xff\x7f\x80"))
	f.Fuzz(func(t *testing.T, base, delta []byte) {
		_, size, _ := deltaSizes(delta)
		if result, err := ApplyDelta(base, delta); err == nil && uint64(len(result)) != size {
			t.Errorf("got %d bytes, want %d", len(result), size)
		}
	})
}
