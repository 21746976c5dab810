package changes

import (
	"strings"

	"github.com/computerfs/computerfs/gitops/internal/colors"
)

// Slot is a part of the output that color.diff.SLOT gives a colour.
type Slot string

// The slots that are not for moved lines.
const (
	Context  Slot = "context"
	Meta     Slot = "meta"
	Fragment Slot = "frag"
	Function Slot = "func"
	OldText  Slot = "old"
	NewText  Slot = "new"
	Commit   Slot = "commit"
	badSpace Slot = "whitespace"
)

func (s Slot) usual() string {
	if strings.HasSuffix(string(s), "Dimmed") && strings.Contains(string(s), "Alternative") {
		return "dim italic"
	}
	if strings.HasSuffix(string(s), "Dimmed") {
		return "dim"
	}
	return map[Slot]string{
		Meta: "bold", Fragment: "cyan", OldText: "red", NewText: "green", Commit: "yellow", badSpace: "normal red",
		"oldMoved": "bold magenta", "oldMovedAlternative": "bold blue",
		"newMoved": "bold cyan", "newMovedAlternative": "bold yellow",
	}[s]
}

// Code returns the terminal's code for a slot, whether or not colours are on.
func (d *Differ) Code(slot Slot) string {
	code, known := d.palette[slot]
	if !known {
		keys := []string{"color.diff." + string(slot), "diff.color." + string(slot)}
		if slot == Context {
			keys = append(keys, "color.diff.plain")
		}
		code = colors.Slot(d.git.Config(), slot.usual(), keys...)
		d.palette[slot] = code
	}
	return code
}

// Paint returns text in a slot's colour, if colours are on. As in git, even no colour is reset.
func (d *Differ) Paint(slot Slot, text string) string {
	if !d.Color {
		return text
	}
	return d.Code(slot) + text + colors.Reset
}
