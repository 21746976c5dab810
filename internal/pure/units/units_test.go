package units

import (
	"errors"
	"math"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]int64{
		"0": 0, "12": 12, "K": 1024, "2k": 2048, "2KB": 2000, "1MiB": 1 << 20, "3b": 1536, "7E": 7 << 60,
	} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("Parse(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for text, want := range map[string]error{
		"": ErrSyntax, "-1": ErrSyntax, "1.5K": ErrSyntax, "1Ki": ErrSyntax, "8E": ErrRange,
		"99999999999999999999": ErrRange,
	} {
		if _, err := Parse(text); !errors.Is(err, want) {
			t.Errorf("Parse(%q) gave %v, want %v", text, err, want)
		}
	}
}

func TestHumanRoundsUp(t *testing.T) {
	for size, want := range map[int64]string{
		1023: "1023", 1024: "1.0K", 1025: "1.1K", 10239: "10K", 10241: "11K", 1<<20 - 1: "1.0M",
		math.MaxInt64: "8.0E",
	} {
		if got := Human(size); got != want {
			t.Errorf("Human(%d) = %q, want %q", size, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("10KiB")
	f.Add("9Y")
	f.Fuzz(func(t *testing.T, text string) {
		if size, _ := Parse(text); size < 0 || Human(size) == "" || HumanSI(size) == "" {
			t.Errorf("Parse(%q) = %d", text, size)
		}
	})
}
