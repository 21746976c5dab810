package transport

import "testing"

func TestEachFormOfAnSSHURLIsRead(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"git@example.com:me/app.git": "git example.com:22 me/app.git", "example.com:/srv/a b": " example.com:22 /srv/a b",
		"ssh://me@example.com:2222/a%20b": "me example.com:2222 /a b", "git+ssh://example.com/~me/a": " example.com:22 ~me/a",
		"me@[::1]:a": "me [::1]:22 a", "[me@example.com:2222]:a": "me example.com:2222 a",
		"example.com:-oops": "", "ssh://example.com": "", "example.com:": "", "ssh://me:pw@example.com/a": "",
	} {
		got := ""
		if location, err := parseLocation(text); err == nil {
			got = location.User.Username() + " " + addressOf(location) + " " + location.Path
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestOnlyTheSameRepositoryStandsForATypedOne(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		used, typed string
		want        bool
	}{
		{"https://u:p@Example.com:443/a/", "https://example.com/a", true},
		{"https://example.com/me/a", "git@example.com:me/a.git", false},
		{"http://example.com/a", "https://example.com/a", false},
		{"https://example.com/a/../b", "https://example.com/a", false},
		{"https://example.com:8443/a", "git@example.com:a", false},
		{"root@example.com:a", "git@example.com:a", false},
		{"git@example.com:a", "https://example.com/a", false},
	} {
		used, _ := parseLocation(test.used)
		typed, _ := parseLocation(test.typed)
		if stands(used, typed) != test.want {
			t.Errorf("%s for %s: want %v", test.used, test.typed, test.want)
		}
	}
}
