package apply

import (
	"bytes"
	"fmt"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/objectstore"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/internal/pure/patch"
)

// patchContent returns content with a patch applied. With --reject it tells which hunks failed.
func (a *applier) patchContent(file *patch.File, content []byte) (_ []byte, rejected []bool, err error) {
	if file.IsBinary {
		content, err = a.patchBinary(file, content)
		return content, nil, err
	}
	target := patch.NewTarget(a.Context, content)
	target.LooseSpace = a.looseSpace
	rules := a.spaceRules(file)
	for i, hunk := range file.Hunks {
		fits := a.applyHunk(target, hunk, i+1, rules)
		a.CheckInterrupt()
		if !fits && a.verbose {
			a.tell("error: while searching for:\n%s", bytes.Join(hunk.Before(), nil))
		}
		rejected = append(rejected, !fits)
		if !fits {
			err = fmt.Errorf("patch failed: %s:%d", file.Old.Name, hunk.OldStart)
			if !a.reject {
				return nil, nil, err
			}
			a.tell("error: %w", err)
		}
	}
	return target.Result(), rejected, nil
}

// applyHunk gives up context, as far as -C allows, until the hunk fits.
func (a *applier) applyHunk(target *patch.Target, hunk patch.Hunk, number int, rules changes.SpaceRules) bool {
	written := hunk
	leading, trailing := hunk.Context()
	anchors := patch.Anchors{
		Start: hunk.OldStart == 0 || hunk.OldStart == 1 && !a.zeroContext, End: trailing == 0 && !a.zeroContext,
	}
	for whole := len(hunk.Lines); ; {
		fitted := hunk
		at, found := target.LocateExact(hunk, hunk.Start(), anchors)
		if !found && a.fixesSpace() {
			fitted, at, found = locateMended(target, hunk, anchors, rules)
		}
		if found {
			if rules.BlankAtEOF && at+len(fitted.Before()) >= target.Len() {
				fitted = a.checkEnd(written, fitted)
			}
			if offset := at - hunk.Start(); offset != 0 && a.verbose {
				a.tell("Hunk #%d succeeded at %d (offset %s).", number, at+target.Growth(at)+1, repo.Plural(offset, "line"))
			}
			if len(hunk.Lines) < whole {
				a.tell("Context reduced to (%d/%d) to apply fragment at %d", leading, trailing, at+target.Growth(at)+1)
			}
			target.Apply(fitted, at)
			return true
		}
		if max(leading, trailing) <= a.leastContext {
			return false
		}
		if anchors != (patch.Anchors{}) {
			anchors = patch.Anchors{}
			continue
		}
		if leading >= trailing {
			hunk.Lines, hunk.OldStart, leading = hunk.Lines[1:], hunk.OldStart+1, leading-1
		}
		if trailing > leading {
			hunk.Lines, trailing = hunk.Lines[:len(hunk.Lines)-1], trailing-1
		}
	}
}

func (a *applier) patchBinary(file *patch.File, content []byte) ([]byte, error) {
	name := file.Old.Name
	old, oldOK := object.ParseID(file.Old.ID)
	new, newOK := object.ParseID(file.New.ID)
	switch found := object.Hash(object.TypeBlob, content); {
	case !oldOK || !newOK:
		return nil, fmt.Errorf("cannot apply binary patch to '%s' without full index line", name)
	case !file.Old.Absent && found != old:
		return nil, fmt.Errorf("the patch applies to '%s' (%s), which does not match the current contents.", name, found)
	case new.IsZero():
		return nil, nil
	case a.repo != nil && a.repo.Objects.Has(new):
		return a.repo.Objects.Blob(new), nil
	case file.New.Binary == nil:
		return nil, fmt.Errorf("missing binary patch data for '%s'", name)
	}
	data, err := file.New.Binary.Data()
	if err == nil && file.New.Binary.IsDelta {
		data, err = objectstore.ApplyDelta(content, data)
	}
	if err != nil || object.Hash(object.TypeBlob, data) != new {
		return nil, fmt.Errorf("binary patch does not apply to '%s'", name)
	}
	return data, nil
}
