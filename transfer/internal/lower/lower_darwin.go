package lower

// keepAccessTime is a flag of open, which macOS lacks.
const keepAccessTime = 0
