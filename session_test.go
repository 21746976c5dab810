package computerfs_test

import (
	"testing"

	"github.com/computerfs/computerfs"
)

func TestASessionKeepsItsStateAndItsLastWrite(t *testing.T) {
	t.Parallel()
	w := open(t, computerfs.Options{})
	other := openAt(t, w.Path(), computerfs.Options{})
	session := w.NewSession(nil, nil, nil)
	for _, input := range []string{"x=kept; cd /tmp; echo unseen", `trap 'echo $x > last' EXIT`} {
		if status, err := session.Run(t.Context(), input); status != 0 || err != nil {
			t.Fatalf("%s: %d, %v", input, status, err)
		}
	}
	_, err := session.Close(t.Context())
	ok(t, err)
	if content, err := other.FS().ReadFile("/tmp/last"); string(content) != "kept\n" {
		t.Fatalf("%q, %v", content, err)
	}
}

func TestAShellsOpenFileGetsNoNULsFromAnUndo(t *testing.T) {
	t.Parallel()
	w := open(t, computerfs.Options{})
	session := w.NewSession(nil, nil, nil)
	run := func(input string) {
		if status, err := session.Run(t.Context(), input); status != 0 || err != nil {
			t.Fatalf("%s: %d, %v", input, status, err)
		}
	}
	run("exec 3> plain 4>> appended; echo one >&3; echo one >&4")
	run("echo two >&3; echo two >&4")
	_, err := w.Undo(t.Context(), 0, false)
	ok(t, err)
	run("echo three >&3; echo three >&4")
	_, err = session.Close(t.Context())
	ok(t, err)
	wantOutput(t, w, "cat plain appended", "one\nthree\none\nthree\n")
}
