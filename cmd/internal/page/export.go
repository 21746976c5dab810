package page

import (
	"errors"
	"io"
	"net/http"
	"path"
	"slices"

	"github.com/computerfs/computerfs/internal/pure/strictjson"
	"github.com/computerfs/computerfs/transfer"
)

// maxExportBody has room for the keys of a million files.
const maxExportBody = 40 << 20

// exportRequest has the keys of a pair, and of the files that are ticked.
type exportRequest struct {
	Pair  string   `json:"pair"`
	Files []string `json:"files"`
}

func (c *call) export() (any, error) {
	force, err := c.flag("force")
	if err != nil {
		return nil, err
	}
	pairs, err := c.pairs()
	if err != nil {
		return nil, err
	}
	var request exportRequest
	body, err := io.ReadAll(io.LimitReader(c.request.Body, maxExportBody))
	if err == nil {
		err = strictjson.Decode(body, &request)
	}
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "invalid request body: %v", err)
	}
	if len(request.Files) == 0 {
		return nil, refuse(http.StatusBadRequest, "no file is ticked")
	}
	at := slices.IndexFunc(pairs, func(pair transfer.Pair) bool { return keyOf(pair) == request.Pair })
	if at < 0 {
		return nil, refuse(http.StatusNotFound, "the workspace has no base with that directory")
	}
	c.Exports.exporting.Lock()
	defer c.Exports.exporting.Unlock()
	only, preview, err := c.pathsToExport(pairs[at], request.Files, force)
	if err != nil {
		return nil, err
	}
	warnings := []text{}
	options := transfer.Options{Only: only, Force: force}
	options.Warn = func(message string) { warnings = append(warnings, text(message)) }
	report, err := transfer.ExportPreviewed(c.ctx, c.files, pairs[at], preview, options)
	if changed, ok := errors.AsType[*transfer.ChangedError](err); ok {
		return nil, refuse(http.StatusConflict, "%v", changed)
	}
	return struct {
		References []note `json:"references"`
		Warnings   []text `json:"warnings"`
	}{notesOf(report.References), warnings}, err
}

// pathsToExport returns no paths if everything is ticked. It refuses an export that would carry anything
// else than the changes that the keys stand for.
func (c *call) pathsToExport(pair transfer.Pair, keys []string, force bool,
) (only []string, preview transfer.Preview, err error) {
	ticked := map[string]bool{}
	for _, key := range keys {
		ticked[key] = true
	}
	preview, err = c.preview(pair, nil)
	if err != nil {
		return nil, preview, err
	}
	all := pendingFilesOf(pair, preview)
	found := 0
	for _, file := range all {
		if !ticked[file.Key] {
			continue
		}
		if file.Conflict != "" && (!force || file.Kind == "blocked") {
			return nil, preview, refuse(http.StatusConflict,
				"nothing was exported, as %s is a conflict: %s", file.Path, file.Conflict)
		}
		found++
		only = append(only, path.Join(pair.Path, string(file.Path)))
		if file.From != "" {
			only = append(only, path.Join(pair.Path, string(file.From)))
		}
	}
	if found < len(ticked) {
		return nil, preview, refuse(http.StatusConflict,
			"nothing was exported, because a ticked file has changed since it was shown")
	}
	if found == len(all) {
		return nil, preview, nil
	}
	// A path also stands for all that is below it.
	preview, err = c.preview(pair, only)
	if err != nil {
		return nil, preview, err
	}
	for _, file := range pendingFilesOf(pair, preview) {
		if !ticked[file.Key] {
			return nil, preview, refuse(http.StatusConflict,
				"nothing was exported, because that would also export %s: tick it too", file.Path)
		}
	}
	return only, preview, nil
}
