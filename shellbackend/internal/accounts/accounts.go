// Package accounts names the users and groups that the shell knows. A script runs as root.
package accounts

import "strconv"

// Table holds the users, or the groups.
type Table []Account

// Account is a user or a group.
type Account struct {
	Name string
	ID   uint32
}

// Each user's group has the user's own number.
var (
	Users  = Table{{"root", 0}, {"daemon", 1}, {"www-data", 33}, {"nobody", 65534}}
	Groups = Table{{"root", 0}, {"daemon", 1}, {"www-data", 33}, {"nogroup", 65534}}
)

// Name returns the name of a number, if it has one.
func (t Table) Name(id uint32) (string, bool) {
	for _, known := range t {
		if known.ID == id {
			return known.Name, true
		}
	}
	return "", false
}

// Label returns the name of a number, or else its digits.
func (t Table) Label(id uint32) string {
	if name, ok := t.Name(id); ok {
		return name
	}
	return strconv.FormatUint(uint64(id), 10)
}

// Parse reads a name or a number.
func (t Table) Parse(text string) (uint32, bool) {
	for _, known := range t {
		if known.Name == text {
			return known.ID, true
		}
	}
	id, err := strconv.ParseUint(text, 10, 32)
	return uint32(id), err == nil
}
