package index

import (
	"slices"
	"testing"

	"github.com/computerfs/computerfs/gitops/internal/object"
)

func FuzzWhatDecodesSurvivesEncoding(f *testing.F) {
	seed := (&Index{Entries: []*Entry{
		{Path: "a", Mode: object.ModeFile, IntentToAdd: true}, {Path: "d/b", Mode: object.ModeSymlink, Stage: Ours},
	}}).Encode()
	f.Add(seed[:len(seed)-len(object.ID{})])
	f.Fuzz(func(t *testing.T, body []byte) {
		// A checksum of zeros is not checked.
		first, err := Decode(append(body, make([]byte, len(object.ID{}))...))
		if err != nil {
			return
		}
		if second, err := Decode(first.Encode()); err != nil || !slices.EqualFunc(first.Entries, second.Entries, (*Entry).Equal) {
			t.Errorf("the entries changed: %v", err)
		}
	})
}
