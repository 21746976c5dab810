package review

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/computerfs/computerfs/internal/pure/diff"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

// shortID is how many digits of a blob's id a patch of text gives. A binary one needs them all.
const shortID = 7

// patch returns an edit as git diff --binary would.
func (w *writer) patch(e edit) ([]byte, error) {
	oldLabel, newLabel := quote("a/"+w.name(e.old)), quote("b/"+w.name(e.new))
	text := fmt.Appendf(nil, "diff --git %s %s\n", oldLabel, newLabel)
	oldMode, newMode, same := e.old.gitMode(), e.new.gitMode(), e.sameContent()
	switch {
	case oldMode == 0:
		oldLabel = "/dev/null"
		text = fmt.Appendf(text, "new file mode %o\n", newMode)
	case newMode == 0:
		newLabel = "/dev/null"
		text = fmt.Appendf(text, "deleted file mode %o\n", oldMode)
	case oldMode != newMode:
		text = fmt.Appendf(text, "old mode %o\nnew mode %o\n", oldMode, newMode)
	}
	if e.old.path != e.new.path {
		if same {
			text = append(text, "similarity index 100%\n"...)
		}
		text = fmt.Appendf(text, "rename from %s\nrename to %s\n", quote(w.name(e.old)), quote(w.name(e.new)))
	}
	if same && oldMode != 0 && newMode != 0 {
		return text, nil
	}
	if !e.tooLarge() {
		text = appendIndex(text, e)
	}
	switch {
	case same:
		return text, nil
	case e.tooLarge() || e.isBinary() && w.NameBinaries:
		return fmt.Appendf(text, "Binary files %s and %s differ\n", oldLabel, newLabel), nil
	case e.isBinary():
		text = patch.AppendLiteral(append(text, "GIT binary patch\n"...), e.new.content())
		return patch.AppendLiteral(text, e.old.content()), nil
	}
	hunks, err := diff.Unified(w.ctx, oldLabel, newLabel, e.old.content(), e.new.content())
	return append(text, hunks...), err
}

func appendIndex(text []byte, e edit) []byte {
	oldID, newID := blobID(e.old), blobID(e.new)
	if !e.isBinary() {
		oldID, newID = oldID[:shortID], newID[:shortID]
	}
	text = fmt.Appendf(text, "index %s..%s", oldID, newID)
	if mode := e.old.gitMode(); mode == e.new.gitMode() {
		text = fmt.Appendf(text, " %o", mode)
	}
	return append(text, '\n')
}

func blobID(s side) string {
	if s.Version == nil {
		return strings.Repeat("0", 2*sha1.Size)
	}
	hash := sha1.New()
	fmt.Fprintf(hash, "blob %d\x00", len(s.Content))
	hash.Write(s.Content)
	return hex.EncodeToString(hash.Sum(nil))
}
