package object

import (
	"slices"
	"testing"
)

func FuzzWhatParsesSurvivesEncoding(f *testing.F) {
	f.Add(Tree{{Name: "a", Mode: ModeFile, ID: EmptyBlob}}.Encode())
	f.Add([]byte("tree " + EmptyTree.String() + "\nauthor A <a> 1 +0130\ngpgsig x\n y\n\nsubject\n"))
	f.Add((&Tag{Target: EmptyTree, TargetType: TypeTree, Name: "v"}).Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if tree, err := ParseTree(data); err == nil {
			if again, _ := ParseTree(tree.Encode()); !slices.Equal(tree, again) {
				t.Errorf("%v became %v", tree, again)
			}
		}
		if commit, err := ParseCommit(ID{}, data); err == nil {
			if again, err := ParseCommit(ID{}, commit.Encode()); err != nil || again.Message != commit.Message {
				t.Errorf("%v became %v", commit, again)
			}
		}
		if tag, err := ParseTag(ID{}, data); err == nil {
			if again, err := ParseTag(ID{}, tag.Encode()); err != nil || again.Target != tag.Target {
				t.Errorf("%v became %v", tag, again)
			}
		}
	})
}
