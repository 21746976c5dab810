package pretty

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

func FuzzATemplateKeepsItsPlainText(f *testing.F) {
	f.Add("plain")
	f.Add("%<(5,mtrunc)%x41%w(4,1,2)a b c%n%-n%C(always,bold #ff0000)%><|(9)%n%")
	f.Fuzz(func(t *testing.T, template string) {
		_ = fatal.Catch(func() error { // a bad colour is fatal
			if got := (&Printer{}).Expand(template, nil); !strings.Contains(template, "%") && got != template {
				t.Errorf("got %q", got)
			}
			return nil
		})
	})
}

func TestRelativeDatesRoundAsGitsDo(t *testing.T) {
	const day = 24 * 3600
	for seconds, want := range map[int64]string{
		-1: "in the future", 1: "1 second ago", 90: "2 minutes ago", 35 * 3600: "35 hours ago", 14 * day: "2 weeks ago",
		100 * day: "3 months ago", 400 * day: "1 year, 1 month ago", 2000 * day: "5 years ago",
	} {
		if got := relative(seconds); got != want {
			t.Errorf("%d seconds: got %q, want %q", seconds, got, want)
		}
	}
}
