package linuxbackend

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/computerfs/computerfs/internal/host/fusedevice"
	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/mount"
)

// sandbox is one run of the launcher.
type sandbox struct {
	launcher *exec.Cmd
	config   Config
	// inherited holds the launcher's ends of its pipes, and its files, until it has started.
	inherited []*os.File
	// isolated is set once the sandbox is built, and can no longer see the host.
	isolated atomic.Bool
}

func (s *sandbox) run(ctx context.Context, script string, layout *layout) error {
	var complaints bytes.Buffer
	s.launcher.Stderr = &complaints
	defer s.closeInherited()
	control, err := s.openControl()
	if err != nil {
		return err
	}
	defer control.Close()
	streams, err := s.connectStreams()
	defer streams.close()
	if err != nil {
		return err
	}
	if err := s.passFiles(script, layout); err != nil {
		return err
	}
	if err := s.launcher.Start(); err != nil {
		return fmt.Errorf("cannot start the sandbox, which needs user namespaces: %w", err)
	}
	s.closeInherited()
	streams.start(s.config)
	if err := s.supervise(ctx, control); err != nil {
		return fmt.Errorf("the sandbox failed: %s", cmp.Or(explain(complaints.String()), err.Error()))
	}
	streams.drain(ctx)
	return nil
}

// supervise serves the mount, and returns when the sandbox's last process has gone and all is saved.
func (s *sandbox) supervise(ctx context.Context, control *os.File) error {
	kill := func() { _ = syscall.Kill(-s.launcher.Process.Pid, syscall.SIGKILL) } // it may have ended
	defer context.AfterFunc(ctx, kill)()
	server, err := s.serve(control)
	if err == nil {
		err = s.release(control)
	}
	if err != nil {
		kill()
	}
	_ = control.Close()   // wakes a starter that is still waiting
	_ = s.launcher.Wait() // Run reads the status
	if server != nil {
		err = errors.Join(err, server.Wait())
	}
	return err
}

func (s *sandbox) serve(control *os.File) (*mount.Server, error) {
	device, err := fusedevice.Receive(control)
	if err != nil {
		return nil, err
	}
	dir := fmt.Sprint("/proc/", s.launcher.Process.Pid, "/root", staging)
	return mount.Internal(wiring.Key{}).ServeSandbox(s.config.FS, device, dir, s.isolated.Load)
}

// release waits for the starter, and lets it go on.
func (s *sandbox) release(control *os.File) error {
	line := make([]byte, 1)
	if _, err := control.Read(line); err != nil {
		return errors.New("bubblewrap ended before the script began")
	}
	s.isolated.Store(true)
	_, err := control.Write(line)
	return err
}

func explain(complaints string) string {
	if complaints = strings.TrimSpace(complaints); strings.Contains(complaints, "fusermount") {
		return complaints + " (this user must be able to read and write /dev/fuse; in a container, pass --device /dev/fuse)"
	}
	return complaints
}

func (s *sandbox) inherit(file *os.File) *os.File {
	s.inherited = append(s.inherited, file)
	return file
}

func (s *sandbox) closeInherited() {
	for _, file := range s.inherited {
		_ = file.Close() // nothing is buffered
	}
	s.inherited = nil
}

func (s *sandbox) openControl() (*os.File, error) {
	ours, theirs, err := fusedevice.SocketPair()
	if err != nil {
		return nil, err
	}
	s.launcher.ExtraFiles = append(s.launcher.ExtraFiles, s.inherit(theirs))
	return ours, nil
}

// passFiles hands over, in the order of their descriptors, texts that should not be arguments.
func (s *sandbox) passFiles(script string, layout *layout) error {
	texts := []string{strings.Join(layout.arguments, "\x00") + "\x00", script}
	for _, text := range append(texts, layout.etcTexts...) {
		descriptor, err := unix.MemfdCreate("computerfs", unix.MFD_CLOEXEC)
		if err != nil {
			return os.NewSyscallError("memfd_create", err)
		}
		file := s.inherit(os.NewFile(uintptr(descriptor), "memory"))
		if _, err := file.WriteAt([]byte(text), 0); err != nil {
			return err
		}
		s.launcher.ExtraFiles = append(s.launcher.ExtraFiles, file)
	}
	if len(script) <= maxArgument {
		s.launcher.ExtraFiles[scriptDescriptor-controlDescriptor] = nil
	}
	return nil
}
