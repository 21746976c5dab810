// Checks of what JavaScript lets through, and would otherwise change the meaning of a call in silence.

/** For options that do not go to the server, which refuses those that it does not know. */
export function refuseOtherOptions(owner: string, options: object, known: readonly string[]): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || known.includes(name)) continue;
    throw new TypeError(`${owner} has no option ${name}: it takes ${known.join(', ')}`);
  }
}

/** A number has no properties, so undo(5) would otherwise be undo(). */
export function checkIsObject(options: unknown): void {
  if (options === undefined || (typeof options === 'object' && !Array.isArray(options))) return;
  throw new TypeError('computerfs: the options must be an object');
}

/** The server takes 0 for a number that was left out, so an id of 0 would mean the latest command. */
export function checkId(id: number | undefined): void {
  if (id === undefined || (Number.isSafeInteger(id) && id > 0)) return;
  throw new TypeError(`computerfs: a command's id is a whole number from 1, not ${id}`);
}

/** A replacer for JSON.stringify, which would write null, and so ask for the server's default. */
export function refuseNonFinite(name: string, value: unknown): unknown {
  if (typeof value !== 'number' || Number.isFinite(value)) return value;
  throw new TypeError(`computerfs: ${name} cannot be ${value}`);
}
