package apply

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/command"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/lockfile"
	"github.com/computerfs/computerfs/gitops/internal/reflist"
	"github.com/computerfs/computerfs/gitops/internal/repo"
	"github.com/computerfs/computerfs/sqlfs"
)

// splitMailbox cuts a mailbox at each "From " line that ends in a time and a year.
func splitMailbox(text string) (mails []string) {
	start, at := 0, 0
	for line := range strings.Lines(text) {
		if at > start && strings.HasPrefix(line, "From ") && strings.Count(line, ":") >= 2 && hasYear(line) {
			mails, start = append(mails, text[start:at]), at
		}
		at += len(line)
	}
	if strings.TrimSpace(text[start:]) != "" {
		mails = append(mails, text[start:])
	}
	return mails
}

func hasYear(line string) bool {
	words := strings.Fields(line)
	year, err := strconv.Atoi(words[len(words)-1])
	return err == nil && year > 90
}

// readMailbox returns the mails of a file, or of a Maildir.
func (s *series) readMailbox(name string) (mails []string) {
	if attr, err := s.FS.Stat(name); err == nil && attr.Mode.IsDir() && name != "-" {
		for _, folder := range [...]string{name + "/cur/", name + "/new/"} {
			entries := lockfile.List(s.FS, folder)
			order := reflist.VersionOrder(nil)
			slices.SortFunc(entries, func(a, b sqlfs.Entry) int { return order(a.Name, b.Name) })
			for _, entry := range entries {
				if entry.Name[0] != '.' {
					mails = append(mails, s.readMail(folder+entry.Name))
				}
			}
		}
		return mails
	}
	text, format := strings.TrimLeft(s.readMail(name), " \t\r\n"), s.format
	if name != "-" && format == "" {
		format = s.detectFormat(text)
	}
	switch format {
	case "hg":
		return []string{mercurialToMail(text)}
	case "stgit":
		return []string{stackedToMail(text)}
	case "stgit-series":
		for line := range strings.Lines(text) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				mails = append(mails, stackedToMail(s.readMail(path.Join(path.Dir(name), line))))
			}
		}
		return mails
	}
	mails = splitMailbox(text)
	for i := range mails {
		if s.format == "mboxrd" {
			mails[i] = unescapeFromLines(mails[i])
		}
	}
	return mails
}

func (s *series) readMail(name string) string {
	text, err := s.ReadInput(name)
	if err != nil {
		fatal.Stopf("could not open '%s' for reading: %w", name, err)
	}
	if s.keepCR {
		return string(text)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// detectFormat tells a format of patches by its first lines. That it has none is fatal.
func (s *series) detectFormat(text string) string {
	head, body, _ := strings.Cut(strings.ReplaceAll(text, "\r\n", "\n"), "\n\n")
	key, _, _ := strings.Cut(body, ":")
	switch {
	case strings.HasPrefix(text, "From ") || strings.HasPrefix(text, "From: "):
		return "mbox"
	case strings.HasPrefix(text, "# HG changeset patch"):
		return "hg"
	case strings.HasPrefix(text, "# This series applies on GIT commit"):
		return "stgit-series"
	case !strings.Contains(head, "\n") && slices.Contains([]string{"From", "Author", "Date"}, key):
		return "stgit"
	}
	if _, rest := readHeaders(head + "\n\n"); head == "" || rest != "" {
		s.Notef("Patch format detection failed.")
		fatal.Check(command.Exit(repo.StatusFatal))
	}
	return "mbox"
}

func unescapeFromLines(mail string) string {
	var plain strings.Builder
	for line := range strings.Lines(mail) {
		if strings.HasPrefix(strings.TrimLeft(line, ">"), "From ") {
			line = strings.TrimPrefix(line, ">")
		}
		plain.WriteString(line)
	}
	return plain.String()
}
