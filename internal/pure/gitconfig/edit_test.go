package gitconfig

import (
	"slices"
	"strings"
	"testing"
)

func FuzzAValueSetInAnyFileReadsBack(f *testing.F) {
	f.Add("[a]\n\tx = \"1\\n\" ; why\n[b \"S\"]\nflag", " odd # \"value\"\\")
	f.Add("\ufeff[a.b] x=1\\\n2\r\n", "")
	f.Fuzz(func(t *testing.T, text, value string) {
		if _, err := Parse([]byte(text), "file"); err != nil || strings.HasSuffix(strings.TrimRight(text, "\r\n"), `\`) {
			return
		}
		file := File{text: text}
		file.Set("a.x", value)
		if settings, err := Parse([]byte(file.text), "file"); err != nil || !slices.Contains(settings, Setting{Key: "a.x", Value: value}) {
			t.Errorf("%q gave %v, %v", file.text, settings, err)
		}
	})
}

func TestKeepRemovesSettingsAndNothingElse(t *testing.T) {
	t.Parallel()
	file, err := NewFile([]byte("# note\n[a] x = 1\n\ty = 2\n[b]\n\tx = long \\\n line\n\ty"), "file")
	if err != nil {
		t.Fatal(err)
	}
	file.Keep(func(setting Setting) bool { return strings.HasSuffix(setting.Key, ".y") })
	if got, err := file.Bytes(); string(got) != "# note\n[a] \n\ty = 2\n[b]\n\ty" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
