package server

import "testing"

func TestThePageGivesEachTokenWhatItMayDoAndNobodyAnExport(t *testing.T) {
	t.Parallel()
	s := start(t, nil)
	s.want("PUT a/files/workspace/f", "text", 200, "")
	reader, writer, nobody := s.as(s.mint("a", "read")), s.as(s.mint("a", "write")), s.as(" ")
	nobody.want("GET a/ui", "", 307, "/a/ui/")
	nobody.want("GET absent/ui/", "", 200, "<!doctype html>")
	nobody.want("GET a/ui/page.js", "", 200, "")
	nobody.want("GET a/ui/api/state", "", 401, "")
	reader.want("GET a/ui/api/state", "", 200, `"readOnly":true,"canExport":false`)
	reader.want("GET a/ui/api/file?path=/workspace/f", "", 200, "text")
	reader.want("GET a/ui/api/file?other=1", "", 400, "no parameter")
	reader.want("GET a/ui/api/undo?id=1", "", 405, "takes POST")
	reader.want("POST a/ui/api/undo?id=1", "", 403, "is read-only")
	s.want("GET a/ui/api/pending", "", 403, "only in computerfs ui")
	s.want("POST a/ui/api/export", "{}", 403, "only in computerfs ui")
	s.want("POST absent/ui/api/snapshot?name=s", "", 404, "")
	writer.want("POST a/ui/api/undo?id=1", "", 200, `"undoes":1`)
	s.want("GET a/files/workspace/f", "", 404, "")
}
