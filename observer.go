package computerfs

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/computerfs/computerfs/internal/wiring/lowlevel"
	"github.com/computerfs/computerfs/sqlfs"
)

// Span is a finished piece of work.
type Span struct {
	// Name is "exec", "job", "git." and a method, or "fs." and an operation, such as "fs.open".
	Name       string
	Attributes []slog.Attr
	Start      time.Time
	Duration   time.Duration
	Err        error
}

// Observer is told of each file operation, exec and git call once it has ended, with the context
// of the call that led to it. It must be quick, and safe for concurrent use.
type Observer func(ctx context.Context, span Span)

// LogObserver logs each span: file operations at the debug level, and the rest at info.
func LogObserver(logger *slog.Logger) Observer {
	return func(ctx context.Context, span Span) {
		level := slog.LevelInfo
		if strings.HasPrefix(span.Name, filePrefix) {
			level = slog.LevelDebug
		}
		attributes := append([]slog.Attr{slog.Duration("duration", span.Duration)}, span.Attributes...)
		if span.Err != nil {
			attributes = append(attributes, slog.String("error", span.Err.Error()))
		}
		logger.LogAttrs(ctx, level, span.Name, attributes...)
	}
}

const filePrefix = "fs."

func (w *Workspace) observe(ctx context.Context, name string, started time.Time, err error, attributes ...slog.Attr) {
	if w.options.Observer != nil {
		w.options.Observer(ctx, Span{name, attributes, started, time.Since(started), err})
	}
}

func (w *Workspace) observed(ctx context.Context, view *sqlfs.FS) *sqlfs.FS {
	if w.options.Observer == nil {
		return view
	}
	return lowlevel.FS.WithObserver(view, func(operation, path string, started time.Time, err error) {
		w.observe(ctx, filePrefix+operation, started, err, slog.String("path", path))
	})
}
