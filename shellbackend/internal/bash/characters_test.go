package bash

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/shellbackend/internal/bash/vars"
)

func TestALoopOverTwoTextsCountsEachOnce(t *testing.T) {
	const size = 5000
	sh := &shell{vars: vars.NewStore()}
	sh.world = &world{limits: Limits{MemoryBytes: 1 << 30}}
	sh.vars.Edit("LANG").SetText("C.UTF-8")
	texts, marked := []string{strings.Repeat("é", size), strings.Repeat("x", size)}, 0
	for i := range int64(size) {
		for _, text := range texts {
			before := len(sh.indexOf(text).marks)
			if sh.countCharacters(text) != size || sh.substring(text, i, 1) != text[:len(text)/size] {
				t.Fatalf("wrong at character %d", i)
			}
			marked += len(sh.indexOf(text).marks) - before
		}
	}
	if want := 2 * (size / markSpacing); marked != want {
		t.Errorf("%d marks were made, want %d", marked, want)
	}
}
