package config

import (
	"strings"
	"testing"
)

func FuzzAValueSetInAnyFileReadsBack(f *testing.F) {
	f.Add("[a]\n\tx = \"1\\n\" ; why\n[b \"S\"]\nflag", " odd # \"value\"\\")
	f.Add("\ufeff[a.b] x=1\\\n2\r\n", "")
	f.Fuzz(func(t *testing.T, text, value string) {
		if _, err := Parse([]byte(text), "", "file"); err != nil || strings.HasSuffix(strings.TrimRight(text, "\r\n"), `\`) {
			return
		}
		file := File{text: text}
		file.Set("a.x", value)
		if settings, err := Parse([]byte(file.text), "", "file"); err != nil || settings.Get("a.x") != value {
			t.Errorf("%q gave %v, %v", file.text, settings, err)
		}
	})
}
