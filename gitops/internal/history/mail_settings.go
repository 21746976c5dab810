package history

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/changes"
	"github.com/computerfs/computerfs/gitops/internal/config"
	"github.com/computerfs/computerfs/gitops/internal/fatal"
	"github.com/computerfs/computerfs/gitops/internal/object"
)

// configure reads format.*.
func (m *mailer) configure() {
	settings := m.Config()
	text := func(key, usual string) string {
		if entry, ok := settings.Lookup(key); ok {
			return entry.Value
		}
		return usual
	}
	m.prefix, m.suffix = text("format.subjectPrefix", "PATCH"), text("format.suffix", ".patch")
	m.nameLength = settings.Int("format.filenameMaxLength", 64)
	m.signOff = settings.Bool("format.signOff", false)
	m.encodesHeaders = settings.Bool("format.encodeEmailHeaders", true)
	m.repeatsAuthor = settings.Bool("format.forceInBodyFrom", false)
	m.cover, m.numbering = settings.Word("format.coverLetter"), cmp.Or(settings.Word("format.numbered"), "auto")
	m.description = text("format.coverFromDescription", "message")
	m.threads, m.attaches, m.autoBase = true, true, true
	for _, entry := range settings {
		on, isBool := config.ParseBool(entry.Value)
		on = on || entry.Bare
		switch {
		case entry.Key == "format.headers":
			m.addHeader(entry.Value)
		case entry.Key == "format.to":
			m.to = append(m.to, entry.Value)
		case entry.Key == "format.cc":
			m.cc = append(m.cc, entry.Value)
		case entry.Key == "format.notes" && !isBool:
			m.format.Notes.Show(entry.Value)
		case entry.Key == "format.notes" && on:
			m.format.Notes.Show("")
		case entry.Key == "format.notes":
			m.format.Notes.Hide()
		}
	}
	if from := settings.Word("format.from"); from == "true" {
		m.sender = m.Committer().Person()
	} else if from != "false" {
		m.sender = from
	}
}

func (m *mailer) addHeader(line string) {
	line = strings.TrimRight(line, "\n")
	switch name, value, _ := strings.Cut(line, ": "); strings.ToLower(name) {
	case "to":
		m.to = append(m.to, value)
	case "cc":
		m.cc = append(m.cc, value)
	default:
		m.headers = append(m.headers, line)
	}
}

func (m *mailer) setFormat(name string) error {
	if name != "mboxrd" && name != "email" {
		return fmt.Errorf("--pretty=%s is not supported", name)
	}
	return m.format.SetFormat(name)
}

// settle checks the options against each other, and lets the settings fill in what they left open.
func (m *mailer) settle(count int) {
	settings, d := m.Config(), m.differ
	m.refuseContradictions()
	if m.threads {
		m.Refuse("format.thread", "false")
	}
	if m.attaches {
		m.Refuse("format.attach")
	}
	if m.autoBase {
		m.Refuse("format.useAutoBase", "false")
	}
	if m.cover == "auto" {
		m.cover = strconv.FormatBool(count > 1)
	}
	m.last = m.first + count - 1
	m.numbered = m.numbering != "false" && (m.numbering != "auto" || count > 1 || m.cover == "true")
	if d.OutputFile == "" && m.directory == "" {
		m.directory = settings.Get("format.outputDirectory")
	}
	entry, configured := settings.Lookup("format.signature")
	file := cmp.Or(m.signatureFile, m.ExpandHome(settings.Get("format.signatureFile")))
	switch {
	case m.signature != nil:
	case configured && m.signatureFile == "":
		m.signature = &entry.Value
	case file != "":
		text, err := m.FS.ReadFile(file)
		if err != nil {
			fatal.Stopf("unable to read signature file '%s': %w", file, err)
		}
		m.signature = new(string(text))
	default:
		m.signature = new(strings.TrimPrefix(m.Capture("version"), "git version "))
	}
}

func (m *mailer) refuseContradictions() {
	d := m.differ
	switch {
	case m.keepSubject && m.numbering == "always":
		fatal.Stopf("options '-n' and '-k' cannot be used together")
	case m.keepSubject && m.prefix != cmp.Or(m.Config().Get("format.subjectPrefix"), "PATCH"):
		fatal.Stopf("options '--subject-prefix/--rfc' and '-k' cannot be used together")
	case d.Format&changes.NameOnly != 0:
		fatal.Stopf("--name-only does not make sense")
	case d.Format&changes.NameStatus != 0:
		fatal.Stopf("--name-status does not make sense")
	case d.Format&changes.Check != 0:
		fatal.Stopf("--check does not make sense")
	case m.toStdout && d.OutputFile != "":
		fatal.Stopf("options '--stdout' and '--output' cannot be used together")
	case m.toStdout && m.directory != "":
		fatal.Stopf("options '--stdout' and '--output-directory' cannot be used together")
	case d.OutputFile != "" && m.directory != "":
		fatal.Stopf("options '--output' and '--output-directory' cannot be used together")
	case m.sender != "" && !strings.Contains(m.sender, "<"):
		fatal.Stopf("invalid ident line: %s", m.sender)
	case !slices.Contains([]string{"default", "message", "subject", "auto", "none"}, m.description):
		fatal.Stopf("%s: invalid cover from description mode", m.description)
	}
}

// coverText returns a cover letter's subject and body, from the branch's description or left to fill in.
func (m *mailer) coverText() string {
	const blankSubject, blankBody, longestSubject = "*** SUBJECT HERE ***\n\n", "*** BLURB HERE ***\n", 100
	description := m.Config().Get("branch." + m.branch + ".description")
	subject, _ := object.SplitMessage(description)
	switch {
	case description == "" || m.description == "none":
		return blankSubject + blankBody
	case m.description == "subject" || m.description == "auto" && len(subject) <= longestSubject:
		return description
	}
	return blankSubject + description
}
