import type { FileDiff, FileInfo } from '../data/types.ts';
import { size } from '../parts/format.ts';

export function describeFile(file: FileInfo): string {
  const descriptions = {
    text: file.size === 0 ? 'an empty file' : `a text file of ${size(file.size)}`,
    binary: `a binary file of ${size(file.size)}`,
    huge: `a file of ${size(file.size)}, which is too large to show`,
    unstored: `an ignored file of ${size(file.size)} on the host, whose content was never stored`,
    symlink: 'a symbolic link',
    directory: 'a directory',
    special: 'a device, a socket or a pipe',
  };
  return descriptions[file.type];
}

/** Says what a diff's lines do not. */
export function notesOn({ before, after, same, rows }: FileDiff): string[] {
  if (!before && !after) {
    return ['it is ignored and on the host, so its content was never stored'];
  }
  if (!before || !after) {
    const file = before ?? after;
    const notes = file && (file.type !== 'text' || rows.length === 0) ? [describeFile(file)] : [];
    const isProgram = after && after.type !== 'symlink' && after.type !== 'directory' && /[1357]..$/.test(after.mode);
    return isProgram ? [...notes, `executable, with mode ${after.mode}`] : notes;
  }
  const notes: string[] = [];
  if (!same && (before.type !== 'text' || after.type !== 'text')) {
    notes.push(`it was ${describeFile(before)}, and became ${describeFile(after)}`);
  }
  if (before.mode !== after.mode && before.type !== 'symlink' && after.type !== 'symlink') {
    notes.push(`the mode changed from ${before.mode} to ${after.mode}`);
  }
  return same && after.type !== 'directory' ? [...notes, 'the content is the same'] : notes;
}
