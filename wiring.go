package computerfs

import "github.com/computerfs/computerfs/internal/wiring"

// internals has the calls that the server needs.
type internals struct{}

// Internal is for this module's own packages. No other can call it.
func Internal(wiring.Key) internals { return internals{} }

// Reconfigure changes what scripts are granted, by what the workspace's own file says. It must come
// before any script.
func (internals) Reconfigure(w *Workspace, change func(*Options)) error {
	change(&w.options)
	if err := w.configure(); err != nil {
		return err
	}
	w.machine = w.newMachine()
	return nil
}

// HasMachine reports whether the Linux backend's machine is running.
func (internals) HasMachine(w *Workspace) bool { return w.machine.IsUp() }
