package apply

import (
	"fmt"
	"strings"
	"time"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

// stackedToMail converts a patch of StGit, which has its subject first and its author after that.
func stackedToMail(text string) string {
	var headers strings.Builder
	hasSubject := false
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		key, value, _ := strings.Cut(line, ":")
		switch {
		case strings.TrimSpace(line) == "":
		case key == "Author" || key == "From":
			headers.WriteString("From:" + value + "\n")
		case key == "Date":
			headers.WriteString(line + "\n")
		case hasSubject:
			return headers.String() + "\n" + text
		default:
			headers.WriteString("Subject: " + line + "\n")
			hasSubject = true
		}
		text = rest
	}
	return headers.String()
}

// mercurialToMail converts the output of hg export, whose headers are comments.
func mercurialToMail(text string) string {
	var headers strings.Builder
	for strings.HasPrefix(text, "# ") {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if user, ok := strings.CutPrefix(line, "# User "); ok {
			headers.WriteString("From: " + user + "\n")
		}
		if stamp, ok := strings.CutPrefix(line, "# Date "); ok {
			// The zone is in seconds west of Greenwich.
			var seconds, west int
			if _, err := fmt.Sscanf(stamp, "%d %d", &seconds, &west); err != nil {
				fatal.Stopf("invalid Date line: %s", stamp)
			}
			when := time.Unix(int64(seconds), 0).In(time.FixedZone("", -west))
			headers.WriteString("Date: " + when.Format(time.RFC1123Z) + "\n")
		}
	}
	return headers.String() + "\n" + text
}
