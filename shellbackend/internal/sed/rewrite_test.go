package sed_test

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/internal/testing/shelltest"
	"github.com/computerfs/computerfs/internal/testing/storetest"
)

func TestAFailedEditLeavesTheFileAsItWas(t *testing.T) {
	store := storetest.New(t)
	shelltest.Run(t, store, "seq 400000 >f")
	const check = "; echo $?; seq 400000 | cmp - f; ls -A"
	if answer, stderr := shelltest.Run(t, store, "timeout 0.3 sed -i '${:a;ba}' f"+check); answer.Stdout != "124\nf\n" {
		t.Errorf("after an interrupt: got %q\n%s", answer.Stdout, stderr)
	}
	usage, err := store.FS().Usage()
	if err == nil {
		err = store.SetQuota(usage.Used + 2<<20)
	}
	if err != nil {
		t.Fatal(err)
	}
	answer, stderr := shelltest.Run(t, store, "sed -i 's/$/!/' f"+check)
	if answer.Stdout != "4\nf\n" || !strings.Contains(stderr, "No space left") {
		t.Errorf("in a full workspace: got %q\n%s", answer.Stdout, stderr)
	}
}
