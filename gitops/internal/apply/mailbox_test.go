package apply

import (
	"strings"
	"testing"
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
			_, _ = reading{scissors: true, encoding: "UTF-8"}.parse(mail) // a bad encoding is an error, and no panic
		}
	})
}
