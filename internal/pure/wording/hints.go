package wording

// NativeHint is what the embedded shell says of a well-known program that it lacks. The tools put it
// in other words, since a model cannot pass a flag.
const NativeHint = "this shell runs no native programs; use the Linux backend (--backend linux), if it is available"
