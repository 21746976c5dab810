package gather

// startWriteback has no call to make here.
func startWriteback(int) {}
