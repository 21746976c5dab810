package mount

import (
	"path"
	"strings"
	"testing"

	"github.com/moby/sys/mountinfo"
)

func FuzzMountTableGivesBackSourceAndRoot(f *testing.F) {
	f.Add("/home/a b/w.db", "/workspace")
	f.Add("/a\\040 - b\n", "/")
	f.Fuzz(func(t *testing.T, source, root string) {
		source, root = path.Join("/", source, "w.db"), path.Join("/", root)
		escape := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`).Replace
		line := "1 2 0:3 / /m rw shared:1 - fuse.computerfs " + escape(tableSource(source, root)) + " rw\n"
		mounts, err := mountinfo.GetMountsFromReader(strings.NewReader(line), nil)
		if err != nil {
			t.Fatal(err)
		}
		table := locationsOf(mounts)
		if len(table) != 1 || table[0].Source != source || table[0].Root != root || !table[0].ours {
			t.Errorf("%+v", table)
		}
	})
}
