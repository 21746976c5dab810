// Package lowlevel gives this module the calls of sqlfs that are not for its users: the inode API,
// recording, watching, and trees that are not stored. sqlfs/wiring.go lists them.
package lowlevel

import (
	"context"

	"github.com/computerfs/computerfs/internal/wiring"
	"github.com/computerfs/computerfs/sqlfs"
)

// FS has the calls. It holds no state: each takes the view or the file that it works on.
var FS = sqlfs.Internal(wiring.Key{})

// Source is a read-only tree that is not stored. It is the same type as sqlfs's source, which has
// the contract.
type Source = interface {
	Stat(ctx context.Context, path string) (sqlfs.Attr, error)
	List(ctx context.Context, path string) ([]sqlfs.Entry, error)
	Open(ctx context.Context, path string) (wiring.SourceFile, error)
}
