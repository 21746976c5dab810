package patch_test

import (
	"bytes"
	"testing"

	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

func FuzzAnyPatchIsReadOrRefused(f *testing.F) {
	f.Add("--- a\n+++ b\n@@ -1,2 +1,2 @@\n 1\n-2\n+3\n\\ No newline\n")
	f.Add("*** a\n--- b\n***************\n*** 1,2 ****\n  1\n! 2\n--- 1,2 ----\n  1\n! 3\n")
	f.Add("2c2\n< 2\n---\n> 3\n")
	f.Add("diff --git a/x b/x\nindex 1..2 100644\nGIT binary patch\nliteral 0\nHcmV?d00001\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		for reader := patch.NewReader([]byte(text)); ; {
			file, err := reader.Next()
			if err != nil {
				return
			}
			target := patch.NewTarget(t.Context(), []byte("1\n2\n"))
			for _, hunk := range file.Hunks {
				if len(hunk.Before()) != hunk.OldCount {
					t.Errorf("a hunk of %d old lines says %d", len(hunk.Before()), hunk.OldCount)
				}
				if at, found := target.LocateFuzzy(hunk, hunk.Start(), 0); found {
					target.Apply(hunk, at)
				}
			}
			target.Result()
		}
	})
}

func FuzzADiffAppliesInBothDirections(f *testing.F) {
	f.Add("1\n2\n3\n", "1\n3\n4")
	f.Add("", "1\r\n")
	f.Add("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n", "b\nc\nd\ne\nf\ng\nh\ni\nj\nk\n")
	f.Fuzz(func(t *testing.T, old, new string) {
		if old == new || diff.IsBinary([]byte(old)) || diff.IsBinary([]byte(new)) {
			return
		}
		text, _ := diff.Unified(t.Context(), "a", "b", []byte(old), []byte(new))
		file, err := patch.NewReader(text).Next()
		if err != nil {
			t.Fatal(err)
		}
		for range 2 {
			target := patch.NewTarget(t.Context(), []byte(old))
			for _, hunk := range file.Hunks {
				at, _ := target.LocateFuzzy(hunk, hunk.Start(), 0)
				target.Apply(hunk, at)
			}
			if got := string(target.Result()); got != new {
				t.Fatalf("got %q, want %q", got, new)
			}
			file.Reverse()
			old, new = new, old
		}
	})
}

func TestABinaryLiteralIsReadBack(t *testing.T) {
	content := bytes.Repeat([]byte("\x00\xff binary"), 1000)
	file, err := patch.NewReader(patch.AppendLiteral([]byte("diff --git a/x b/x\nGIT binary patch\n"), content)).Next()
	if err != nil {
		t.Fatal(err)
	}
	if data, err := file.New.Binary.Data(); err != nil || !bytes.Equal(data, content) {
		t.Errorf("got %d bytes, %v", len(data), err)
	}
}
