package sqlfs

// Setting returns a value that SetSetting stored, or "".
func (internals) Setting(f *FS, name string) (value string, err error) {
	err = f.store.FS().with(func(view *FS) { view.batched = f.batched }).read(func(t *transaction) error {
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

// AddSettings gives one value to several names, in the view's batch.
func (internals) AddSettings(f *FS, names []string, value string) error {
	return f.write(func(t *transaction) error {
		for _, name := range names {
			t.exec("INSERT OR REPLACE INTO settings VALUES(?, ?)", name, value)
		}
		return nil
	})
}
