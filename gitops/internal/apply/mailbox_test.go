package apply

import (
	"strings"
	"testing"

	"github.com/computerfs/computerfs/gitops/internal/fatal"
)

func FuzzSplittingAMailboxLosesNothing(f *testing.F) {
	f.Add("From 0 Mon Sep 17 00:00:00 2001\nFrom: A <a@x>\nSubject: Re: [PATCH] =?UTF-8?q?=C3=A9?=\n\nbody\n---\n" +
		"From 1 Mon Sep 17 00:00:00 2001\nContent-Transfer-Encoding: base64\n\neAo=\n")
	f.Fuzz(func(t *testing.T, text string) {
		mails := splitMailbox(text)
		if got := strings.Join(mails, ""); strings.TrimSpace(got) != strings.TrimSpace(text) {
			t.Errorf("got %q", got)
		}
		for _, mail := range mails {
			_ = fatal.Catch(func() error { parseLetter(mail, false); return nil }) // a bad encoding is fatal
		}
	})
}
