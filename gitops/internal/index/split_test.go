package index

import (
	"slices"
	"strings"
	"testing"
)

func TestASplitIndexIsNamedThoughItsEntriesHaveNoPaths(t *testing.T) {
	t.Parallel()
	data := (&Index{Entries: []*Entry{{}, {}}}).Encode()
	data = slices.Insert(data, len(data)-20, []byte("link\x00\x00\x00\x00")...)
	if _, err := Decode(data); err == nil || !strings.Contains(err.Error(), "split index") {
		t.Errorf("got %v", err)
	}
}
