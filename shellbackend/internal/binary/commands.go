// Package binary holds the programs that encode, dump and sum bytes.
package binary

import "github.com/computerfs/computerfs/command"

const (
	oneFile  = "[OPTION]... [FILE]"
	anyFiles = "[OPTION]... [FILE]..."
)

// Commands lists the package's commands.
var Commands = []command.Command{
	{Name: "b2sum", Usage: anyFiles, Summary: "Print or check BLAKE2b sums.", Run: b2sum},
	{Name: "base32", Usage: oneFile, Summary: "Encode or decode base 32.", Run: base32Command},
	{Name: "base64", Usage: oneFile, Summary: "Encode or decode base 64.", Run: base64Command},
	{Name: "cksum", Usage: anyFiles, Summary: "Print or check a CRC or another sum.", Run: cksum},
	{Name: "hexdump", Usage: anyFiles, Summary: "Show bytes as numbers, in any layout.", Run: hexdump},
	{Name: "md5sum", Usage: anyFiles, Summary: "Print or check MD5 sums.", Run: sumCommand("MD5")},
	{Name: "od", Usage: anyFiles, Summary: "Show bytes as numbers or characters.", Run: od},
	{Name: "sha1sum", Usage: anyFiles, Summary: "Print or check SHA-1 sums.", Run: sumCommand("SHA1")},
	{Name: "sha224sum", Usage: anyFiles, Summary: "Print or check SHA-224 sums.", Run: sumCommand("SHA224")},
	{Name: "sha256sum", Usage: anyFiles, Summary: "Print or check SHA-256 sums.", Run: sumCommand("SHA256")},
	{Name: "sha384sum", Usage: anyFiles, Summary: "Print or check SHA-384 sums.", Run: sumCommand("SHA384")},
	{Name: "sha512sum", Usage: anyFiles, Summary: "Print or check SHA-512 sums.", Run: sumCommand("SHA512")},
	{Name: "shasum", Usage: anyFiles, Summary: "Print or check SHA sums of any length.", Run: shasum},
	{Name: "xxd", Usage: "[OPTION]... [INPUT [OUTPUT]]", Summary: "Make a hex dump, or undo one.", Run: xxd},
}
