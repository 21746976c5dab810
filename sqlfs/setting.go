package sqlfs

// Setting returns a value that SetSetting stored, or "".
func (s *Store) Setting(name string) (value string, err error) {
	err = s.FS().read(func(t *transaction) error {
		for row := range t.rows("SELECT value FROM settings WHERE name = ?", name) {
			value = row.ColumnText(0)
		}
		return nil
	})
	return value, err
}

// SetSetting stores a small value outside the files and their history.
func (s *Store) SetSetting(name, value string) error {
	return s.FS().alone(func(t *transaction) error {
		t.exec("INSERT OR REPLACE INTO settings VALUES(?, ?)", name, value)
		return nil
	})
}
