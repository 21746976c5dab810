// Package archive holds tar, zip and the compressors.
package archive

import (
	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/shellbackend/internal/codec"
)

// Commands lists the package's commands.
var Commands = []command.Command{
	{
		Name: "tar", Usage: "[OPTION]... [FILE]...", Summary: "Make, list or extract a tar archive.",
		FailureStatus: 2, UsageStatus: 64, Run: runTar,
	},
	{
		Name: "zip", Usage: "[OPTION]... ARCHIVE [FILE]... [-x GLOB...] [-i GLOB...]",
		Summary: "Make or change a zip archive.", FailureStatus: 15, UsageStatus: 16, Run: runZip,
	},
	{
		Name: "unzip", Usage: "[OPTION]... ARCHIVE [GLOB]... [-x GLOB...]",
		Summary: "List, test or extract a zip archive.", FailureStatus: 50, UsageStatus: 10, Run: runUnzip,
	},
	compressor("gzip", codec.Gzip, compress),
	compressor("gunzip", codec.Gzip, expand),
	compressor("zcat", codec.Gzip, expandToOutput),
	compressor("xz", codec.Xz, compress),
	compressor("unxz", codec.Xz, expand),
	compressor("xzcat", codec.Xz, expandToOutput),
	compressor("zstd", codec.Zstd, compress),
	compressor("unzstd", codec.Zstd, expand),
	compressor("zstdcat", codec.Zstd, expandToOutput),
	compressor("bzip2", codec.Bzip2, compress),
	compressor("bunzip2", codec.Bzip2, expand),
	compressor("bzcat", codec.Bzip2, expandToOutput),
}
