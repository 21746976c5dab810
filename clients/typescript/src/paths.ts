/** Where scripts and relative paths start. */
export const workspaceRoot = '/workspace';

/**
 * Makes a path absolute. It leaves '..' for the server, which goes back through a symlink as a script would.
 * Only a '..' that would climb past '/' is dropped, so that no proxy can resolve the URL to another route.
 */
export function absolutePath(path: string, base = workspaceRoot): string {
  const kept: string[] = [];
  let depth = 0;
  for (const name of (path.startsWith('/') ? path : `${base}/${path}`).split('/')) {
    if (name === '' || name === '.' || (name === '..' && depth === 0)) continue;
    depth += name === '..' ? -1 : 1;
    kept.push(name);
  }
  return `/${kept.join('/')}`;
}

/** Escapes one segment of a URL's path. Dots alone would be resolved before they reached the route. */
export function escapeSegment(name: string): string {
  return name === '.' || name === '..' ? name.replaceAll('.', '%2E') : encodeURIComponent(name);
}

export function pathRoute(route: string, path: string): string {
  return route + absolutePath(path).split('/').map(escapeSegment).join('/');
}

/** Makes one word of a bash script, in which nothing is expanded. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
