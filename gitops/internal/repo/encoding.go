package repo

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/computerfs/computerfs/gitops/internal/object"
	"github.com/computerfs/computerfs/internal/pure/charset"
)

const utf8Name = "UTF-8"

// CommitEncoding returns the encoding in which new messages are taken to be written.
func (s *Session) CommitEncoding() string {
	name := s.Config().Get("i18n.commitEncoding")
	if name == "" || strings.EqualFold(strings.ReplaceAll(name, "-", ""), "utf8") {
		return utf8Name
	}
	return name
}

// Reencode returns a commit whose names and message are in the given encoding. One that cannot be
// converted is returned as it is, as git leaves it.
func Reencode(commit *object.Commit, encoding string) *object.Commit {
	from := cmp.Or(commit.Encoding, utf8Name)
	if strings.EqualFold(from, encoding) {
		return commit
	}
	copied := *commit
	copied.Encoding = encoding
	for _, text := range textsOf(&copied) {
		converted, err := charset.Convert([]byte(*text), from, encoding)
		if err != nil {
			return commit
		}
		*text = string(converted)
	}
	return &copied
}

func textsOf(commit *object.Commit) []*string {
	return []*string{
		&commit.Message, &commit.Author.Name, &commit.Author.Email, &commit.Committer.Name, &commit.Committer.Email,
	}
}

// Reusable returns a stored commit as a new one would have to say it.
func (r *Repo) Reusable(id object.ID) *object.Commit {
	return Reencode(r.Objects.Commit(id), r.CommitEncoding())
}

// WriteCommit stores a commit whose text is in the CommitEncoding, and sets its ID.
func (r *Repo) WriteCommit(commit *object.Commit) object.ID {
	commit.Encoding = r.CommitEncoding()
	if commit.Encoding == utf8Name {
		commit.Encoding = ""
		r.mendUTF8(commit)
	}
	commit.ID = r.Objects.Write(object.TypeCommit, commit.Encode())
	return commit.ID
}

// mendUTF8 takes each byte that is not UTF-8 for Latin-1, as git does.
func (r *Repo) mendUTF8(commit *object.Commit) {
	mended := false
	for _, text := range textsOf(commit) {
		if utf8.ValidString(*text) {
			continue
		}
		var valid []byte
		for rest := *text; rest != ""; {
			character, size := utf8.DecodeRuneInString(rest)
			if size == 1 {
				character = rune(rest[0])
			}
			valid, rest = utf8.AppendRune(valid, character), rest[size:]
		}
		*text, mended = string(valid), true
	}
	if mended {
		r.Notef("Warning: commit message did not conform to UTF-8.\n" +
			"You may want to amend it after fixing the message, or set the config\n" +
			"variable i18n.commitEncoding to the encoding your project uses.")
	}
}
