// Package namespace has what it takes to show a workspace in a mount namespace of its own, as the
// Linux backend and `computerfs run` do. It is empty on other systems.
package namespace
