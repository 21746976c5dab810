package capture_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/computerfs/computerfs/internal/pure/capture"
)

func TestABufferKeepsBothEndsHoweverItIsWritten(t *testing.T) {
	const limit = 1000
	for _, repeats := range []int{0, 100, 330, 331, 5000} {
		text := "start" + strings.Repeat("€", repeats) + "[end]"
		for _, step := range []int{1, 7, 800, len(text)} {
			buffer := capture.New(limit)
			for part := range slices.Chunk([]byte(text), step) {
				_, _ = buffer.Write(part)
			}
			got, cut := buffer.String(), len(text) > limit
			if buffer.Cut() != cut || !cut && got != text || strings.Contains(got, "bytes cut here") != cut ||
				len(got) > limit || !utf8.ValidString(got) ||
				!strings.HasPrefix(got, "start") || !strings.HasSuffix(got, "[end]") {
				t.Errorf("%d bytes in steps of %d: %q", len(text), step, got)
			}
		}
	}
}

func TestATinyLimitLeavesTheNote(t *testing.T) {
	for _, limit := range []int{-1, 0, 3} {
		buffer := capture.New(limit)
		_, _ = buffer.Write([]byte("too long"))
		if got := buffer.String(); !strings.Contains(got, "8 bytes cut here") {
			t.Errorf("%d: %q", limit, got)
		}
	}
}
