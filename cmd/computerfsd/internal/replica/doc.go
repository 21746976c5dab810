// Package replica keeps workspaces in an S3 bucket, each with one owner at a time. Litestream turns
// a workspace's commits into files, and a lease record, changed by conditional PUT alone, says who
// owns it and which files are its replica.
//
//	NAME/lease.json
//	NAME/PREFIX/LEVEL/FIRST-LAST.ltx
//
// No rule of safety depends on a clock:
//
//  1. An owner answers only after it has uploaded, and then read the lease and found itself there.
//     A successor writes the lease before it lists the files, so it finds all that was answered.
//  2. A successor to an owner that did not let go writes under a new prefix, which the lease names
//     only once it holds a snapshot. Whatever the old owner still sends lands where nobody looks.
//  3. A prefix is the epoch that began it, so the lease's only grows, and lower ones are rubbish.
//  4. A file is deleted only when one of a higher level holds its commits, and the lease has been
//     read since that one was uploaded.
//  5. Deleting a workspace is one write of its lease: a new epoch, with no owner and no prefix. That
//     deposes any owner by rule 1. The lease stays, and tells every server that its copy is stale.
package replica
