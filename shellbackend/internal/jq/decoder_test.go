package jq

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// decodeAll returns each value or event of a stream as JSON, and then the error that ended them.
func decodeAll(source io.Reader, streaming bool) (texts []string, err error) {
	d := decoder{scanner: scanner{source: source}, streaming: streaming}
	for {
		v, err := d.next()
		if err != nil {
			return texts, err
		}
		texts = append(texts, toJSON(v))
	}
}

func FuzzDecoder(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e3,null,{}],"b":"\u00e9\ud83d\ude00\n"} true`, "[1,\n2", `{"a" 1}`, "\"\xe9\\", `{[1]:2}`,
		`123456789012345678901234567890`,
	} {
		f.Add(seed, false)
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, streaming bool) {
		texts, err := decodeAll(strings.NewReader(text), streaming)
		trickled, trickledErr := decodeAll(iotest.OneByteReader(strings.NewReader(text)), streaming)
		if fmt.Sprint(texts, err) != fmt.Sprint(trickled, trickledErr) {
			t.Fatalf("read whole: %q, %v; a byte at a time: %q, %v", texts, err, trickled, trickledErr)
		}
		if json.Valid([]byte(text)) && err != io.EOF { //nolint:errorlint // it is never wrapped
			t.Fatalf("valid JSON was refused: %v", err)
		}
		for _, printed := range texts {
			if again, err := parseJSON(printed); err != nil || toJSON(again) != printed || !json.Valid([]byte(printed)) {
				t.Fatalf("%s does not read back: %v, %v", printed, again, err)
			}
		}
	})
}
