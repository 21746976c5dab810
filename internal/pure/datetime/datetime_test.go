package datetime

import (
	"testing"
	"time"
)

var wednesday = time.Date(2024, 1, 31, 15, 4, 5, 0, time.UTC)

func TestParseStartsFromNow(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "2024-01-31 00:00:00",
		"now":                    "2024-01-31 15:04:05",
		"yesterday 5pm":          "2024-01-30 17:00:00",
		"next month":             "2024-03-02 15:04:05",
		"2 hours ago":            "2024-01-31 13:04:05",
		"wednesday":              "2024-01-31 00:00:00",
		"next wed":               "2024-02-07 00:00:00",
		"last friday":            "2024-01-26 00:00:00",
		"Mar 5":                  "2024-03-05 00:00:00",
		`TZ="Asia/Tokyo" 09:00`:  "2024-02-01 00:00:00",
		"2020-06-01T10:00-02:30": "2020-06-01 12:30:00",
	} {
		parsed, err := Parse(text, wednesday)
		if got := Format("%F %T", parsed); err != nil || got != want {
			t.Errorf("Parse(%q) = %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestZonesComeFromNamesAndRules(t *testing.T) {
	for tz, want := range map[string]string{
		"Europe/Paris": "16 CET +0100", "XYZ-5:30": "20 XYZ +0530", "Mars/Base": "15 Mars +0000",
		"AAA3BBB,M10.1.0,M3.1.0": "13 BBB -0200", "Europe": "15 Europe +0000",
	} {
		if got := Format("%H %Z %z", wednesday.In(Zone(tz))); got != want {
			t.Errorf("TZ=%s gave %q, want %q", tz, got, want)
		}
	}
}

func FuzzAnyTextIsSafe(f *testing.F) {
	f.Add("Tue, 5 Mar 2024 10:00:00.5 +0100 3 days ago")
	f.Add("%-10:::z %_3N %^c %")
	f.Add("EST5EDT,M3.2.0")
	f.Fuzz(func(t *testing.T, text string) {
		now := wednesday.In(Zone(text))
		Format(text, now)
		if parsed, err := Parse(text, now); err == nil && parsed.Location() != now.Location() {
			t.Errorf("Parse(%q) left the zone", text)
		}
	})
}
