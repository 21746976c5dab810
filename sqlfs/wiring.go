package sqlfs

import "github.com/computerfs/computerfs/internal/wiring"

// internals has the calls that the rest of this module needs, and its users do not. Other packages
// reach them as lowlevel.FS. Each is defined beside its topic:
//
//   - for a mount and the shell's commands: Inodes, RootIno, Unstored, IsSpecial, Watch, Pending, PathsOf,
//     ActFor, PassFile and WriteOn
//   - for a script's limit on memory: DropCachedContent
//   - for locks: Flock, RecordLease, LeaseHolder, CatchUp, Commit and ReadsAndWrites
//   - for trees and devices that are not stored: Attach, Attachment, WithSystem and WithSpecial
//   - for a lower layer: WithLower, HasLower, LowerPaths, OnHost, IgnoredOnHost and Serial
//   - for the log and tracing: Record, LogEntry, UndoLatestOf, CacheOf and WithObserver
//   - for diffs and blame: CommandChanges, SnapshotChanges, HistoryPaths and FileHistory
//   - for the review page: SearchLog, ChangedSince, Revision, AskToStop and IsAskedToStop
//   - for import, export and merge: BaseFS, Unrecorded, UndoableBaseFiles, ChangeTimes, KeepTexts, Text and Fork
//   - for a damaged workspace: Salvage, CarefulLister, OpenSalvaged and LossAt
//   - for the file itself: Open, StorePath, OwnFiles, Displaced, Setting, SetSetting and AddSettings
type internals struct{}

// Internal is for this module's own packages. No other can call it.
func Internal(wiring.Key) internals { return internals{} }

// Open is [Open] with what the layers above supply. attach returns the tree that an attached
// directory shows, and must not block. Either it or equivalence may be nil.
func (internals) Open(path string, options Options, attach func(wiring.Attachment) source,
	equivalence wiring.Equivalence,
) (*Store, error) {
	options.attach = attach
	options.equivalence = equivalence
	return Open(path, options)
}
