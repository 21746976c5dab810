package hostprocess

import (
	"os"
	"strings"
	"testing"
)

func TestANameWithParenthesesDoesNotShiftTheFields(t *testing.T) {
	got := parseStat("12 (a) R (b) Z 7" + strings.Repeat(" 0", 47) + " 768\n")
	if got.Name != "a) R (b" || got.State != "Z" || got.Parent != 7 || ShellStatus(got.Exit) != 3 {
		t.Errorf("got %+v", got)
	}
}

func TestBothFilesOfProcNameTheParent(t *testing.T) {
	process, parent := Family(os.Getpid())
	if process != os.Getpid() || parent != os.Getppid() || ReadStat(process).Parent != parent {
		t.Errorf("got %d, %d and %+v", process, parent, ReadStat(process))
	}
}

func TestAProcessThatHasGoneGivesZeroValues(t *testing.T) {
	if process, parent := Family(-1); process != 0 || parent != 0 || ReadStat(-1) != (Stat{}) {
		t.Errorf("got %d, %d and %+v", process, parent, ReadStat(-1))
	}
}
