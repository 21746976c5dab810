/** Whether a request that failed was carried out. */
export type Ran = 'no' | 'yes' | 'unknown';

/** The body of a refusal. */
export interface Problem {
  error: string;
  code?: string;
  paths?: string[];
  ran?: Ran;
}

/** A refusal by the server. */
export class ComputerfsError extends Error {
  override readonly name = 'ComputerfsError';
  /** The HTTP status. */
  readonly status: number;
  /** The POSIX name of a filesystem's error, such as ENOENT. */
  readonly code: string | undefined;
  /** The paths that are in an undo's way. */
  readonly paths: string[];
  /** With status 503, or if the request was stopped: whether the command ran. */
  readonly ran: Ran | undefined;

  constructor(status: number, problem: Problem) {
    super(problem.error);
    this.status = status;
    this.code = problem.code;
    this.paths = problem.paths ?? [];
    this.ran = problem.ran;
  }
}

/** The server could not be reached, or its answer was cut off. The system's own error is the cause. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';
  /** It is 'no' only if no connection was made. */
  readonly ran: 'no' | 'unknown';

  constructor(message: string, ran: 'no' | 'unknown', cause?: unknown) {
    super(message, { cause });
    this.ran = ran;
  }
}

/** Whether an error says that nothing is at a path. ENOTDIR does not count, as it may say that a file is. */
export function isMissing(error: unknown): boolean {
  return error instanceof ComputerfsError && error.code === 'ENOENT';
}

/** Whether an error says that nothing is at a path, or that the path leads through a file. */
export function isAbsent(error: unknown): boolean {
  return isMissing(error) || (error instanceof ComputerfsError && error.code === 'ENOTDIR');
}

export function refusalFrom(status: number, body: Buffer): ComputerfsError {
  try {
    const problem = JSON.parse(body.toString()) as Problem;
    if (typeof problem.error === 'string') return new ComputerfsError(status, problem);
  } catch {
    // A proxy answered.
  }
  return new ComputerfsError(status, { error: `HTTP ${status}: ${body.toString('utf8', 0, 200).trim()}` });
}
