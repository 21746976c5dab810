package bucket

import (
	"cmp"
	"strings"
	"syscall"

	"github.com/computerfs/computerfs/sqlfs"
)

// ArchivedCode is S3's answer to a read of an archived object. A listing cannot tell: an object
// that has been restored keeps its storage class.
const ArchivedCode = "InvalidObjectState"

// archived returns the error for an archived object. The first time it also warns, since a program
// on a mount is told only the code.
func (s *source) archived(path string, refused *refusal) error {
	object := strings.TrimSuffix(s.url, "/") + "/" + path
	class := cmp.Or(refused.AccessTier, refused.StorageClass, refused.Code)
	reason := object + " is archived (" + class + "): restore it in its bucket before reading it"
	if _, warned := s.warnedArchived.LoadOrStore(path, true); !warned {
		s.buckets.warn(reason)
	}
	return &sqlfs.Failure{Code: syscall.EIO, Reason: reason}
}
