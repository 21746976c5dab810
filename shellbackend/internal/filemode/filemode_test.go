package filemode

import (
	"testing"

	"github.com/computerfs/computerfs/sqlfs"
)

func TestChangesApplyAsChmodDoes(t *testing.T) {
	const file, dir = sqlfs.TypeRegular, sqlfs.TypeDir
	for _, row := range []struct {
		text string
		mode sqlfs.Mode
		want string
	}{
		{"755", file, "-rwxr-xr-x"},
		{"+w", file, "--w-------"},
		{"a+X", file | 0o644, "-rw-r--r--"},
		{"a+X", dir | 0o644, "drwxr-xr-x"},
		{"g=u,o=", file | 0o705, "-rwxrwx---"},
		{"u+s-x,+t", file | 0o755, "-rwSr-xr-t"},
		{"700", dir | 0o2755, "drwx--S---"},
		{"00700", dir | 0o2755, "drwx------"},
	} {
		change, err := Parse(row.text)
		if got := String(change.Apply(row.mode, 0o022)); err != nil || got != row.want {
			t.Errorf("%s on %o gave %s, %v; want %s", row.text, row.mode, got, err, row.want)
		}
	}
}

func FuzzChangeKeepsTheFileType(f *testing.F) {
	f.Add("u+rwX,go=u-w")
	f.Add("=17777")
	f.Fuzz(func(t *testing.T, text string) {
		change, _ := Parse(text)
		if mode := change.Apply(sqlfs.TypeDir|0o750, 0o022); !mode.IsDir() {
			t.Errorf("%q gave %o", text, mode)
		}
	})
}
