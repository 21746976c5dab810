package flags

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/pure/units"
	"github.com/computerfs/computerfs/sqlfs"
)

// Size is a number of bytes: 50MB and 1.5GB are decimal, and 64MiB is binary.
type Size int64

func (s *Size) String() string {
	size, suffixes := int64(*s), []string{"", "KiB", "MiB", "GiB"}
	for size != 0 && size%1024 == 0 && len(suffixes) > 1 {
		size, suffixes = size/1024, suffixes[1:]
	}
	return strconv.FormatInt(size, 10) + suffixes[0]
}

// Type names the value in help.
func (s *Size) Type() string { return "SIZE" }

// Set parses a size.
func (s *Size) Set(text string) error {
	suffix := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(text[:len(text)-len(suffix)], 64)
	unit, unitErr := int64(1), error(nil)
	if suffix = strings.ToUpper(strings.TrimSpace(suffix)); suffix != "" && suffix != "B" {
		unit, unitErr = units.Parse("1" + strings.Replace(suffix, "I", "i", 1))
	}
	if bytes := number * float64(unit); err == nil && unitErr == nil && bytes >= 1 && bytes < math.MaxInt64/200 {
		*s = Size(bytes)
		return nil
	}
	return errors.New("want a size such as 50MB, 10GB or 512MiB")
}

// Quota is a Size that a workspace can have as its cap.
type Quota struct{ Size }

// Set parses a cap.
func (q *Quota) Set(text string) error {
	if err := q.Size.Set(text); err != nil || q.Size >= sqlfs.MinQuota {
		return err
	}
	return errors.New("it is below the limit of 250kB: give a unit, as in 5GB")
}

// Count is a number that is at least 1, if it is given.
type Count int

func (c *Count) String() string { return strconv.Itoa(int(*c)) }

// Type names the value in help.
func (c *Count) Type() string { return "N" }

// Set parses a count.
func (c *Count) Set(text string) error {
	count, err := strconv.Atoi(text)
	if err != nil || count < 1 {
		return errors.New("want a whole number, 1 or more")
	}
	*c = Count(count)
	return nil
}

// Duration is a time that is not negative.
type Duration time.Duration

func (d *Duration) String() string {
	if *d == 0 {
		return "0" // so that help shows no default
	}
	return time.Duration(*d).String()
}

// Type names the value in help.
func (d *Duration) Type() string { return "TIME" }

// Set parses a time.
func (d *Duration) Set(text string) error {
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return errors.New("want a time with its unit, such as 500ms, 30s or 2m")
	}
	*d = Duration(duration)
	return nil
}
