package server

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/computerfs/computerfs"
)

const maxNameLength = 128

// registry opens workspaces as they are asked for, and closes those that nobody is using.
type registry struct {
	config Config

	mutex sync.Mutex // guards slots, and the fields of each that say so
	slots map[string]*slot
	open  int // slots that are not closing
}

// slot is a workspace from when it starts to open until it has closed.
type slot struct {
	name string
	// opened is closed when workspace or err is set, and gone when the slot has been removed.
	opened, gone chan struct{}
	workspace    *computerfs.Workspace
	err          error

	// These are guarded by the registry's mutex.
	users     int
	idleSince time.Time
	idle      *time.Timer
	closing   bool
}

func newRegistry(config Config) *registry {
	return &registry{config: config, slots: map[string]*slot{}}
}

// CheckName refuses a name that is not one plain file name, on any filesystem.
func CheckName(name string) error {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	if name == "" || len(name) > maxNameLength || strings.Trim(name, letters+"._-") != "" || name[0] == '.' {
		return refusal(http.StatusBadRequest,
			"a workspace's name has letters, digits, '.', '_' and '-', no '.' first, and a limit of %d", maxNameLength)
	}
	return nil
}

// acquire returns an open workspace, which stays open until release.
func (r *registry) acquire(ctx context.Context, name string, create bool) (*slot, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	for {
		found, fresh, closing, err := r.claim(name)
		if err != nil {
			return nil, err
		}
		wait := found.opened
		if closing {
			wait = found.gone
		} else if fresh {
			r.openSlot(found, create)
		}
		select {
		case <-wait:
		case <-ctx.Done():
			if !closing {
				r.release(found)
			}
			return nil, ctx.Err()
		}
		switch missing := !closing && errors.Is(found.err, fs.ErrNotExist); {
		case closing || missing && create && !fresh:
		case missing && !create:
			return nil, &problem{status: http.StatusNotFound, Code: "ENOENT",
				Message: "the workspace " + name + " does not exist: the first exec or PUT creates it"}
		case found.err != nil:
			return nil, refusal(http.StatusInternalServerError, "the workspace %s cannot be opened: %v",
				name, errors.Unwrap(found.err))
		default:
			return found, nil
		}
	}
}

// claim counts a user of a slot, unless it is closing. A fresh slot is the caller's to open.
func (r *registry) claim(name string) (found *slot, fresh, closing bool, err error) {
	r.mutex.Lock()
	if found = r.slots[name]; found != nil {
		defer r.mutex.Unlock()
		if !found.closing {
			found.users++
		}
		return found, false, found.closing, nil
	}
	var evicted *slot
	if r.open >= r.config.MaxOpen {
		if evicted = r.longestIdle(); evicted == nil {
			r.mutex.Unlock()
			return nil, false, false, refusal(http.StatusTooManyRequests,
				"the server is at its limit of %d workspaces in use", r.config.MaxOpen)
		}
		r.startClosing(evicted)
	}
	found = &slot{name: name, opened: make(chan struct{}), gone: make(chan struct{}), users: 1}
	r.slots[name] = found
	r.open++
	r.mutex.Unlock()
	if evicted != nil {
		_ = r.closeSlot(evicted) // it is logged
	}
	return found, true, false, nil
}

func (r *registry) longestIdle() (oldest *slot) {
	for _, candidate := range r.slots {
		if candidate.users == 0 && !candidate.closing && (oldest == nil || candidate.idleSince.Before(oldest.idleSince)) {
			oldest = candidate
		}
	}
	return oldest
}

func (r *registry) openSlot(s *slot, create bool) {
	defer close(s.opened)
	options := r.config.Options
	options.MustExist = !create
	options.Warn = func(message string) { r.config.Logger.Warn(message, "workspace", s.name) }
	quota := options.Quota
	options.Quota = 0 // it is for new workspaces alone
	s.workspace, s.err = computerfs.Open(filepath.Join(r.config.Dir, s.name+".db"), &options)
	if s.err == nil && s.workspace.Created() && quota != 0 {
		if err := s.workspace.SetQuota(quota); err != nil {
			s.err = &fs.PathError{Op: "open", Path: s.name, Err: errors.Join(err, s.workspace.Close())}
		}
	}
	if s.err != nil {
		r.mutex.Lock()
		r.startClosing(s)
		r.mutex.Unlock()
		r.remove(s)
	}
}

func (r *registry) release(s *slot) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if s.users--; s.users > 0 || s.closing {
		return
	}
	if s.idleSince = time.Now(); s.idle != nil {
		s.idle.Reset(r.config.Idle)
		return
	}
	s.idle = time.AfterFunc(r.config.Idle, func() {
		r.mutex.Lock()
		unused := s.users == 0 && !s.closing
		if unused {
			r.startClosing(s)
		}
		r.mutex.Unlock()
		if unused {
			_ = r.closeSlot(s) // it is logged
		}
	})
}

// startClosing needs the mutex.
func (r *registry) startClosing(s *slot) {
	s.closing = true
	r.open--
	if s.idle != nil {
		s.idle.Stop()
	}
}

func (r *registry) closeSlot(s *slot) error {
	defer r.remove(s)
	<-s.opened
	err := s.workspace.Close()
	if err != nil {
		r.config.Logger.Error("closing a workspace", "workspace", s.name, "error", err)
	}
	return err
}

func (r *registry) remove(s *slot) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.slots, s.name)
	close(s.gone)
}

// close closes every workspace. No request may be left.
func (r *registry) close() error {
	var group errgroup.Group
	r.mutex.Lock()
	for _, s := range r.slots {
		if s.closing {
			group.Go(func() error { <-s.gone; return nil })
		} else {
			r.startClosing(s)
			group.Go(func() error { return r.closeSlot(s) })
		}
	}
	r.mutex.Unlock()
	return group.Wait()
}
