package emscripten

import (
	"strings"
	"sync"
	"time"

	"github.com/computerfs/computerfs/internal/pure/datetime"
)

var firstReading = sync.OnceValue(time.Now)

// monotonic starts above zero, as it does on any running system.
func monotonic() time.Duration {
	first := firstReading()
	return time.Hour + time.Since(first)
}

// clock reads one. The processor's time is taken to be all that the program did not spend waiting.
func (p *Process) clock(id int) time.Duration {
	const realTime, monotonicTime = 0, 1
	switch id {
	case realTime:
		return time.Duration(time.Now().UnixNano())
	case monotonicTime:
		return monotonic()
	}
	return time.Since(p.started) - p.waited
}

func (p *Process) readClock(a arguments) error {
	p.setLong(a.pointer(2), int64(p.clock(a.int(0))))
	return nil
}

func (p *Process) clockResolution(a arguments) error {
	p.setLong(a.pointer(1), 1)
	return nil
}

// zoneOf returns the zone that TZ names.
func zoneOf(environ []string) *time.Location {
	for _, pair := range environ {
		if name, ok := strings.CutPrefix(pair, "TZ="); ok {
			return datetime.Zone(name)
		}
	}
	return time.UTC
}

// seasons returns a moment of this year's standard time, and one of its summer time if it has any.
func (p *Process) seasons() (standard, summer time.Time) {
	year := time.Now().Year()
	standard = time.Date(year, time.January, 1, 0, 0, 0, 0, p.zone)
	summer = time.Date(year, time.July, 1, 0, 0, 0, 0, p.zone)
	if standard.IsDST() {
		return summer, standard
	}
	return standard, summer
}

func (p *Process) setZoneName(at uint32, moment time.Time) {
	const longest = 16
	name, _ := moment.Zone()
	p.setText(at, name[:min(len(name), longest)])
}

func (p *Process) describeZone(a arguments) uint64 {
	standard, summer := p.seasons()
	_, offset := standard.Zone()
	p.setWord(a.pointer(0), -offset)
	p.setWord(a.pointer(1), daylight(summer))
	p.setZoneName(a.pointer(2), standard)
	p.setZoneName(a.pointer(3), summer)
	return 0
}

// requestZone is tzset, which the C library does only once. It takes TZ, and returns the seasons' moments.
func (p *Process) requestZone(f Fields) ([]int64, error) {
	p.zone = datetime.Zone(f.Text(0))
	standard, summer := p.seasons()
	names := p.machine.Address("tzname")
	p.setZoneName(p.Word(names), standard)
	p.setZoneName(p.Word(names+4), summer)
	return []int64{standard.Unix(), summer.Unix()}, nil
}

func daylight(moment time.Time) int {
	if moment.IsDST() {
		return 1
	}
	return 0
}

func (p *Process) splitUniversal(a arguments) uint64 {
	p.setCalendar(a.pointer(1), time.Unix(a.long(0), 0).UTC())
	return 0
}

func (p *Process) splitLocal(a arguments) uint64 {
	p.setCalendar(a.pointer(1), time.Unix(a.long(0), 0).In(p.zone))
	return 0
}

// setCalendar fills a struct tm, but for the zone's name.
func (p *Process) setCalendar(at uint32, t time.Time) {
	_, offset := t.Zone()
	for i, value := range [...]int{
		t.Second(), t.Minute(), t.Hour(), t.Day(), int(t.Month()) - 1, t.Year() - 1900,
		int(t.Weekday()), t.YearDay() - 1, daylight(t), offset,
	} {
		p.setWord(at+uint32(4*i), value)
	}
}

func (p *Process) joinUniversal(a arguments) uint64 { return p.join(a.pointer(0), time.UTC) }

func (p *Process) joinLocal(a arguments) uint64 { return p.join(a.pointer(0), p.zone) }

// join reads a struct tm, puts its fields in range, and returns its seconds.
func (p *Process) join(at uint32, zone *time.Location) uint64 {
	field := func(index uint32) int { return int(int32(p.Word(at + 4*index))) }
	t := time.Date(field(5)+1900, time.Month(field(4)+1), field(3), field(2), field(1), field(0), 0, zone)
	p.setCalendar(at, t)
	return uint64(t.Unix())
}
