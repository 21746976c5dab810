// Package archive is git archive: it writes a tree as a tar or zip file.
package archive

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"cmp"
	"compress/gzip"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/index"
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
	// umask is taken from the modes in a tar file.
	umask int64
	// commit is nil for a bare tree.
	commit *object.Commit
	// rules gives the attributes.
	rules        *worktree.Tree
	workingRules bool
	members      []member
}

// member is a file or directory in the archive, under its whole name there.
type member struct {
	object.Entry
	// path is its place in the repository. One that the command line adds has content instead.
	path    string
	content []byte
}

func run(git *repo.Session) error {
	a := archiver{level: gzip.DefaultCompression}
	var format, output string
	var list bool
	var added []member
	formats := []string{"tar", "tgz", "tar.gz", "zip"}
	words := git.Parse(
		command.Text("--format=FORMAT", &format, "tar, tgz, tar.gz or zip"),
		command.Text("--prefix=PREFIX", &a.prefix, "put PREFIX before each name"),
		command.Text("-o --output=FILE", &output, "write FILE, in the format that its name says"),
		command.Count("-NUM", &a.level, "how hard to compress"),
		command.Flag("-l --list", &list, "list the formats"),
		command.Flag("--worktree-attributes", &a.workingRules, "read .gitattributes from the working tree"),
		command.Func("--add-file=FILE", func(name string) error {
			file, err := readExtra(git, name, a.prefix)
			added = append(added, file)
			return err
		}, "add a file that is not in the tree"),
		command.Func("--add-virtual-file=PATH:CONTENT", func(value string) error {
			name, content, ok := strings.Cut(value, ":")
			if !ok || name == "" || name[0] == '"' {
				return command.Errorf("missing colon or unsupported quoting: '%s'", value)
			}
			added = append(added, member{Entry: object.Entry{Name: name, Mode: object.ModeFile}, content: []byte(content)})
			return nil
		}, "add a file with that content"),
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
	a.Repo = git.Repo()
	a.Refuse("tar."+format+".command", "git archive gzip", "gzip -cn")
	if !slices.Contains(formats, format) {
		return command.Errorf("Unknown archive format '%s'", format)
	}
	if format == "tar" && a.level != gzip.DefaultCompression {
		return command.Errorf("Argument not supported for format 'tar': -%d", a.level)
	}
	if a.Config().Get("tar.umask") == "user" {
		a.Refuse("tar.umask")
	}
	a.umask = int64(a.Config().Int("tar.umask", 0o002))
	a.gather(words[0], words[1:])
	a.members = append(a.members, added...)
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

func readExtra(git *repo.Session, name, prefix string) (member, error) {
	attr, err := git.FS.Stat(name)
	if err != nil || !attr.Mode.IsRegular() {
		return member{}, command.Errorf("File not found, or not a regular file: %s", name)
	}
	content, err := git.FS.ReadFile(name)
	entry := object.Entry{Name: prefix + path.Base(name), Mode: object.Mode(attr.Mode).Canonical()}
	return member{Entry: entry, content: content}, err
}

func (a *archiver) gather(name string, words []string) {
	tree, ok := revision.Tree(a.Repo, name)
	if !ok {
		fatal.Stopf("not a valid object name: %s", name)
	}
	a.when = a.Now().Truncate(time.Second)
	if id, isCommit := revision.Commit(a.Repo, name); isCommit {
		a.commit = a.Objects.Commit(id)
		a.when, a.comment = a.commit.Committer.When.In(a.when.Location()), id.String()
	}
	if strings.HasSuffix(a.prefix, "/") {
		a.members = []member{{Entry: object.Entry{Name: a.prefix, Mode: object.ModeTree}}}
	}
	a.rules = worktree.Open(a.Repo)
	if !a.workingRules {
		files := a.Objects.Files(tree)
		a.rules = a.rules.WithRulesOf(index.FromFiles(slices.DeleteFunc(files, func(file object.Entry) bool {
			return path.Base(file.Name) != ".gitattributes"
		})))
	}
	paths := a.PathspecHere(words)
	var names []string
	// A directory goes in once something in it does.
	var waiting []member
	a.Objects.Walk(tree, func(entry object.Entry) bool {
		next, inside := member{Entry: entry, path: entry.Name}, strings.HasPrefix(entry.Name, a.Prefix)
		if entry.Mode.Type() != object.TypeBlob {
			next.path += "/"
		}
		next.Name = a.prefix + strings.TrimPrefix(next.path, a.Prefix)
		if paths.Match(next.path) {
			names = append(names, next.path)
		}
		if a.rules.Attribute(next.path, "export-ignore") == worktree.Set {
			return false
		}
		waiting = slices.DeleteFunc(waiting, func(dir member) bool { return !strings.HasPrefix(next.path, dir.path) })
		if inside && entry.Mode == object.ModeTree {
			waiting = append(waiting, next)
		} else if inside && paths.Match(next.path) {
			a.members, waiting = append(append(a.members, waiting...), next), nil
		}
		return entry.Mode == object.ModeTree && paths.MayContain(entry.Name)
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

func (a *archiver) writeTar(to io.Writer) error {
	writer := tar.NewWriter(to)
	if a.comment != "" {
		fatal.Check(writer.WriteHeader(&tar.Header{
			Typeflag: tar.TypeXGlobalHeader, Name: "pax_global_header", PAXRecords: map[string]string{"comment": a.comment},
		}))
	}
	for _, member := range a.members {
		header := tar.Header{
			Typeflag: tar.TypeDir, Name: member.Name, Mode: 0o777 &^ a.umask, ModTime: a.when, Uname: "root", Gname: "root",
		}
		if member.Mode == object.ModeSymlink {
			header.Typeflag, header.Mode, header.Linkname = tar.TypeSymlink, 0o777, string(a.Objects.Blob(member.ID))
		}
		if !member.Mode.IsFile() {
			fatal.Check(writer.WriteHeader(&header))
			continue
		}
		header.Typeflag = tar.TypeReg
		if member.Mode != object.ModeExecutable {
			header.Mode &^= 0o111
		}
		a.copyContent(member, func(size int64) io.Writer {
			header.Size = size
			fatal.Check(writer.WriteHeader(&header))
			return writer
		})
	}
	return writer.Close()
}

func (a *archiver) writeZip(to io.Writer) error {
	writer := zip.NewWriter(to)
	fatal.Check(writer.SetComment(a.comment))
	for _, member := range a.members {
		header := zip.FileHeader{Name: member.Name, Modified: a.when}
		if member.Mode == object.ModeExecutable || member.Mode == object.ModeSymlink {
			header.SetMode(sqlfs.Mode(member.Mode | 0o755).FileMode())
		}
		if member.Mode.IsFile() && a.level != 0 {
			header.Method = zip.Deflate
		}
		content := fatal.Must(writer.CreateHeader(&header))
		if member.Mode.Type() == object.TypeBlob {
			a.copyContent(member, func(int64) io.Writer { return content })
		}
	}
	return writer.Close()
}
