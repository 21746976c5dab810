package files

import (
	"cmp"
	"fmt"
	"time"

	"github.com/computerfs/computerfs/internal/pure/wording"
)

func (c *blockCopier) printStatistics() {
	if c.status == "none" {
		return
	}
	if !c.shown.IsZero() {
		fmt.Fprintln(c.env.Stderr())
	}
	fmt.Fprintf(c.env.Stderr(), "%d+%d records in\n%d+%d records out\n",
		c.read.whole, c.read.partial, c.written.whole, c.written.partial)
	if c.status == "noxfer" {
		return
	}
	fmt.Fprintln(c.env.Stderr(), c.rate("%.6g"))
}

// showProgress rewrites one line, once a second.
func (c *blockCopier) showProgress() {
	if c.status == "progress" && time.Since(cmp.Or(c.shown, c.started)) >= time.Second {
		c.shown = time.Now()
		fmt.Fprint(c.env.Stderr(), "\r", c.rate("%.0f"))
	}
}

func (c *blockCopier) rate(secondsFormat string) string {
	seconds := time.Since(c.started).Seconds()
	amount := wording.Count(int(c.bytes), "byte", "bytes")
	decimal := nearestUnit(float64(c.bytes), 1000, "B")
	if c.bytes >= 1024 {
		amount += " (" + decimal + ", " + nearestUnit(float64(c.bytes), 1024, "iB") + ")"
	} else if c.bytes >= 1000 {
		amount += " (" + decimal + ")"
	}
	return fmt.Sprintf("%s copied, "+secondsFormat+" s, %s/s", amount, seconds,
		nearestUnit(float64(c.bytes)/max(seconds, 1e-9), 1000, "B"))
}

func nearestUnit(amount, base float64, unit string) string {
	letters := "KMGTPE"
	if base == 1000 {
		letters = "kMGTPE"
	}
	for amount /= base; amount >= base-0.5 && len(letters) > 1; amount /= base {
		letters = letters[1:]
	}
	if amount < 9.95 {
		return fmt.Sprintf("%.1f %c%s", amount, letters[0], unit)
	}
	return fmt.Sprintf("%.0f %c%s", amount, letters[0], unit)
}
