package sqlfs

// Relink is [FS.Link], but in the same step replaces whatever has the name, unless it is a directory.
func (f *FS) Relink(existing, name string) error {
	return f.writePath("link", existing, followIfSlash, func(t *transaction, from place) error {
		if err := from.exists(); err != nil {
			return err
		}
		at, err := t.resolve(name, followNone)
		if err != nil {
			return err
		}
		if at.node == nil {
			return t.addName(from.node, at)
		}
		if err := at.replaceable(); err != nil || at.node == from.node {
			return err
		}
		if err := from.node.linkable(); err != nil {
			return err
		}
		t.put(at.dir, at.name, from.node)
		return nil
	})
}
