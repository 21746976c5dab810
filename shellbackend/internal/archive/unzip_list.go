package archive

import (
	"archive/zip"
	"fmt"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

func (u *unzipRun) list(members []*zip.File) {
	if len(members) == 0 && len(u.wanted.texts) > 0 {
		u.env.Status = unzipNoMatch
	}
	out, framed := u.env.Stdout, u.quiet < 2
	if framed && u.operation == 'v' {
		out.Line(" Length   Method    Size  Cmpr    Date    Time   CRC-32   Name")
		out.Line("--------  ------  ------- ---- ---------- ----- --------  ----")
	} else if framed {
		out.Line("  Length      Date    Time    Name")
		out.Line("---------  ---------- -----   ----")
	}
	var plain, compressed uint64
	for _, member := range members {
		out.Line(u.details(member) + member.Name)
		plain, compressed = plain+member.UncompressedSize64, compressed+member.CompressedSize64
	}
	if framed && u.operation == 'v' {
		out.Line("--------          -------  ---                            -------")
		out.Printf("%8d         %8d %3d%%%28s%s\n",
			plain, compressed, percentSaved(compressed, plain), "", countFiles(len(members)))
	} else if framed {
		out.Line("---------                     -------")
		out.Printf("%9d%21s%s\n", plain, "", countFiles(len(members)))
	}
}

func (u *unzipRun) details(member *zip.File) string {
	modified := u.modified(member).Format("2006-01-02 15:04")
	switch u.operation {
	case '1':
		return ""
	case 'l':
		return fmt.Sprintf("%9d  %s   ", member.UncompressedSize64, modified)
	}
	method := fmt.Sprintf("Unk:%03d", member.Method)
	switch member.Method {
	case zip.Store:
		method = "Stored"
	case zip.Deflate:
		method = "Defl:N"
	case deflate64Method:
		method = "Def64N"
	case bzip2Method:
		method = "BZip2"
	}
	return fmt.Sprintf("%8d  %-7s%8d %3d%% %s %08x  ", member.UncompressedSize64, method, member.CompressedSize64,
		percentSaved(member.CompressedSize64, member.UncompressedSize64), modified, member.CRC32)
}

func countFiles(count int) string { return wording.Count(count, "file", "files") }
