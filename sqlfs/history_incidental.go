package sqlfs

// onlyRefreshed reports whether two versions of a path mean the same, as the store's
// [wiring.Equivalence] judges. Such a rewrite is no change worth an undo.
func (t *transaction) onlyRefreshed(path string, then *past, was Ino, later *past, is Ino) bool {
	equivalence := t.store.options.equivalence
	if equivalence == nil || !equivalence.Covers(path) {
		return false
	}
	before := t.comparableContent(then, was)
	if before == nil {
		return false
	}
	after := t.comparableContent(later, is)
	return after != nil && equivalence.Same(before, after)
}

// comparableContent returns a file's content at a time, or nil if it is missing, not regular or too large.
func (t *transaction) comparableContent(at *past, ino Ino) (content []byte) {
	t.in(at, func() {
		if node := t.storedInode(ino); node != nil && node.mode.IsRegular() && node.size <= maxComparedSize {
			content = t.readAll(node)
		}
	})
	return content
}
