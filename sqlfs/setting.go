package sqlfs

// Setting returns a value that SetSetting stored, or "".
func (internals) Setting(f *FS, name string) (value string, err error) {
	err = f.store.FS().read(func(t *transaction) error {
		for row := range t.rows("SELECT value FROM settings WHERE name = ?", name) {
			value = row.ColumnText(0)
		}
		return nil
	})
	return value, err
}

// SetSetting stores a small value outside the files and their history.
func (internals) SetSetting(f *FS, name, value string) error {
	return f.store.FS().alone(func(t *transaction) error {
		t.exec("INSERT OR REPLACE INTO settings VALUES(?, ?)", name, value)
		return nil
	})
}
