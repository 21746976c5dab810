// Package archive is git archive: it writes a tree as a tar or zip file.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"compress/gzip"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/gitops/internal/revision"
	"github.com/computerfs/computerfs/gitops/internal/worktree"
	"github.com/computerfs/computerfs/sqlfs"
)

// Subcommands is this package's part of git's table.
var Subcommands = []repo.Subcommand{
	{Name: "archive", Usage: "[OPTION]... TREE [PATH]...", Summary: "Pack a tree as tar or zip.", Run: run},
}

type archiver struct {
	*repo.Repo
	prefix, comment string
	when            time.Time
	level           int
	// members are named from the top of the archive, before the prefix.
	members []object.Entry
}

func run(git *repo.Session) error {
	a := archiver{level: gzip.DefaultCompression}
	var format, output string
	var list bool
	formats := []string{"tar", "tgz", "tar.gz", "zip"}
	words := git.Parse(
		command.Text("--format=FORMAT", &format, "tar, tgz, tar.gz or zip"),
		command.Text("--prefix=PREFIX", &a.prefix, "put PREFIX before each name"),
		command.Text("-o --output=FILE", &output, "write FILE, in the format that its name says"),
		command.Count("-NUM", &a.level, "how hard to compress"),
		command.Flag("-l --list", &list, "list the formats"),
	)
	for _, known := range formats {
		if list {
			git.Stdout.Line(known)
		} else if format == "" && strings.HasSuffix(output, "."+known) {
			format = known
		}
	}
	format = cmp.Or(format, "tar")
	if list {
		return nil
	}
	if len(words) == 0 {
		return command.Usagef("a tree is required")
	}
	if !slices.Contains(formats, format) {
		return command.Errorf("Unknown archive format '%s'", format)
	}
	a.Repo = git.Repo()
	a.gather(words[0], words[1:])
	if output == "" {
		return a.write(git.Stdout, format)
	}
	file, err := git.FS.Create(output)
	if err != nil {
		return command.Errorf("could not open '%s' for writing: %w", output, err)
	}
	defer file.Close()
	buffered := bufio.NewWriterSize(file, 64<<10)
	return cmp.Or(a.write(buffered, format), buffered.Flush(), file.Close())
}

func (a *archiver) gather(name string, words []string) {
	tree, ok := revision.Tree(a.Repo, name)
	if !ok {
		fatal.Stopf("not a valid object name: %s", name)
	}
	a.when = a.Now().Truncate(time.Second)
	if id, isCommit := revision.Commit(a.Repo, name); isCommit {
		a.when, a.comment = a.Objects.Commit(id).Committer.When.In(a.when.Location()), id.String()
	}
	if strings.HasSuffix(a.prefix, "/") {
		a.members = []object.Entry{{Mode: object.ModeTree}}
	}
	paths, files := a.PathspecHere(words), worktree.Open(a.Repo)
	var names []string
	// A directory goes in once something in it does.
	var waiting []object.Entry
	a.Objects.Walk(tree, func(entry object.Entry) bool {
		path := entry.Name
		if files.Attribute(path, "export-ignore") == worktree.Set {
			return false
		}
		entry.Name = strings.TrimPrefix(path, a.Prefix)
		waiting = slices.DeleteFunc(waiting, func(dir object.Entry) bool { return !strings.HasPrefix(entry.Name, dir.Name) })
		if entry.Mode.Type() != object.TypeBlob {
			entry.Name += "/"
		}
		if inside := strings.HasPrefix(path, a.Prefix); inside && entry.Mode == object.ModeTree {
			waiting = append(waiting, entry)
		} else if inside && paths.Match(path) {
			a.members, waiting, names = append(append(a.members, waiting...), entry), nil, append(names, path)
		}
		return entry.Mode == object.ModeTree && paths.MayContain(path)
	})
	if unmatched := paths.Unmatched(names); len(words) > 0 && len(unmatched) > 0 {
		fatal.Stopf("pathspec '%s' did not match any files", unmatched[0].Original)
	}
}

func (a *archiver) write(to io.Writer, format string) error {
	switch format {
	case "tar":
		return a.writeTar(to)
	case "zip":
		return a.writeZip(to)
	}
	compressor, err := gzip.NewWriterLevel(to, a.level)
	if err != nil {
		return err
	}
	return cmp.Or(a.writeTar(compressor), compressor.Close())
}

func (a *archiver) copyBlob(to io.Writer, id object.ID) {
	a.CheckInterrupt()
	content := a.Objects.Open(id)
	defer content.Close()
	fatal.Must(io.Copy(to, content))
}

func (a *archiver) writeTar(to io.Writer) error {
	writer := tar.NewWriter(to)
	if a.comment != "" {
		fatal.Check(writer.WriteHeader(&tar.Header{
			Typeflag: tar.TypeXGlobalHeader, Name: "pax_global_header", PAXRecords: map[string]string{"comment": a.comment},
		}))
	}
	for _, member := range a.members {
		header := tar.Header{
			Typeflag: tar.TypeDir, Name: a.prefix + member.Name, Mode: 0o775, ModTime: a.when, Uname: "root", Gname: "root",
		}
		if member.Mode == object.ModeSymlink {
			header.Typeflag, header.Mode, header.Linkname = tar.TypeSymlink, 0o777, string(a.Objects.Blob(member.ID))
		} else if member.Mode.IsFile() {
			header.Typeflag, header.Mode = tar.TypeReg, int64(member.Mode)&0o777|0o020
			_, header.Size = a.Objects.Info(member.ID)
		}
		fatal.Check(writer.WriteHeader(&header))
		if member.Mode.IsFile() {
			a.copyBlob(writer, member.ID)
		}
	}
	return writer.Close()
}

func (a *archiver) writeZip(to io.Writer) error {
	writer := zip.NewWriter(to)
	fatal.Check(writer.SetComment(a.comment))
	for _, member := range a.members {
		header := zip.FileHeader{Name: a.prefix + member.Name, Modified: a.when}
		if member.Mode == object.ModeExecutable || member.Mode == object.ModeSymlink {
			header.SetMode(sqlfs.Mode(member.Mode | 0o755).FileMode())
		}
		if member.Mode.IsFile() && a.level != 0 {
			header.Method = zip.Deflate
		}
		content := fatal.Must(writer.CreateHeader(&header))
		if member.Mode.Type() == object.TypeBlob {
			a.copyBlob(content, member.ID)
		}
	}
	return writer.Close()
}
