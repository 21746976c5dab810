package curl

import (
	"strings"
	"testing"
)

func FuzzAddressCannotSplitARequest(f *testing.F) {
	for _, seed := range []string{"a.test/x/../y?z#w", "https://u:p@[::1]:8/{a,b}[01-10:3]", "a.test/\r\nX: y", "a/[a-c"} {
		f.Add(seed, "../next?q")
	}
	f.Fuzz(func(t *testing.T, pattern, location string) {
		expansions, _ := expandURL(pattern)
		for _, expansion := range expansions[:min(len(expansions), 10)] {
			first, err := parseAddress(expansion.url, false)
			if err != nil {
				continue
			}
			next, _ := first.resolve(location)
			if strings.ContainsAny(first.String()+next.String(), " \r\n") {
				t.Errorf("%q, then %q", first, next)
			}
		}
	})
}
