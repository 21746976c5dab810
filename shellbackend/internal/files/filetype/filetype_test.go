package filetype

import (
	"testing"

	"github.com/computerfs/computerfs/internal/pure/regex"
)

func FuzzEveryFileHasAKind(f *testing.F) {
	for _, known := range formats {
		f.Add(append(make([]byte, known.offset), known.magic...))
	}
	f.Add([]byte("\xff\xfea"))
	f.Add([]byte("#!"))
	f.Fuzz(func(t *testing.T, head []byte) {
		if kind := Identify(head, nil); kind.Description == "" || kind.MIME == "" {
			t.Errorf("%q gave %+v", head, kind)
		}
	})
}

func TestEverySignCompiles(t *testing.T) {
	for _, known := range languages {
		if _, err := regex.Compile(known.sign, regex.Options{Syntax: regex.Perl}); err != nil {
			t.Errorf("%s: %v", known.sign, err)
		}
	}
}
