package computerfs_test

import (
	"testing"

	"github.com/computerfs/computerfs"
)

func TestASessionKeepsItsStateAndItsLastWrite(t *testing.T) {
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
