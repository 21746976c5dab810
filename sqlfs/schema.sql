CREATE TABLE workspace(id INTEGER PRIMARY KEY, quota, used, inodes, next_inode, next_command, next_snapshot, label);
CREATE TABLE settings(name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;

CREATE TABLE inodes(id INTEGER PRIMARY KEY, mode, links INT, uid, gid, rdev, generation, size, extents,
  atime, mtime, ctime, parent, creator, writer, checksum, data_at, data, xattrs, seal);
CREATE INDEX orphans ON inodes(links) WHERE links = 0;
CREATE TABLE entries(parent INT, name TEXT, inode INT, writer, seal, PRIMARY KEY(parent, name)) WITHOUT ROWID;
CREATE INDEX entries_by_inode ON entries(inode);
CREATE TABLE extents(inode INT, position INT, chunk INT, seal, PRIMARY KEY(inode, position)) WITHOUT ROWID;
CREATE TABLE chunks(id INTEGER PRIMARY KEY, checksum INT, size, refs);
CREATE INDEX chunks_by_checksum ON chunks(checksum);
CREATE TABLE contents(id INTEGER PRIMARY KEY, data);

CREATE TABLE snapshots(id INTEGER PRIMARY KEY, name TEXT, created, next_inode);
CREATE TABLE commands(id INTEGER PRIMARY KEY, started, duration, status, changes, kept, incidental,
  undoes, undone_by, backend, dir, script);
CREATE INDEX kept_commands ON commands(incidental, id) WHERE kept = 1;
CREATE INDEX unconcluded_commands ON commands(id) WHERE changes IS NULL;
CREATE TABLE changes(command INT, path TEXT, before, after, PRIMARY KEY(command, path)) WITHOUT ROWID;
CREATE TABLE saved_inodes(owner INT, id INT, mode, links, uid, gid, rdev, generation, size, extents,
  atime, mtime, ctime, parent, creator, writer, checksum, data_at, data, xattrs, claim, stamp, seal,
  PRIMARY KEY(owner, id)) WITHOUT ROWID;
CREATE TABLE saved_entries(owner INT, parent INT, name TEXT, inode INT, writer, claim, stamp, seal,
  PRIMARY KEY(owner, parent, name)) WITHOUT ROWID;
CREATE TABLE saved_extents(owner INT, inode INT, position INT, chunk INT, seal,
  PRIMARY KEY(owner, inode, position)) WITHOUT ROWID;

CREATE TABLE journal(id INTEGER PRIMARY KEY, items);

CREATE VIEW files AS
WITH RECURSIVE tree(path, inode) AS (
  SELECT '/' || name, inode FROM entries WHERE parent = 1
  UNION ALL SELECT path || '/' || name, entries.inode FROM tree JOIN entries ON parent = tree.inode)
SELECT path,
  CASE mode >> 12 WHEN 8 THEN 'file' WHEN 4 THEN 'directory' WHEN 10 THEN 'symlink' ELSE 'special' END AS type,
  size, printf('%o', mode & 4095) AS mode, datetime(mtime / 1000000000, 'unixepoch') AS modified, inode
FROM tree JOIN inodes ON id = inode;
