// The two answers that come as lines of JSON: a streamed exec, and a job's output.
import type { Answer } from './answer.js';
import { ComputerfsError, ConnectionError, type Problem } from './errors.js';
import type { ExecEvent, ExecResult, FollowedOutput, Output } from './types.js';

interface Line extends Partial<Problem> {
  stdout?: string;
  stderr?: string;
  result?: ExecResult;
  /** With an error: the status that a plain exec would have had. */
  status?: number;
}

function outputOf({ stdout, stderr }: Line): Output {
  return { type: stdout === undefined ? 'stderr' : 'stdout', bytes: Buffer.from(stdout ?? stderr ?? '', 'base64') };
}

export async function* execEvents(answer: Answer): AsyncGenerator<ExecEvent, void> {
  let result: ExecResult | undefined;
  for await (const line of answer.lines<Line>()) {
    if (line.error) throw new ComputerfsError(line.status ?? 500, { ...line, error: line.error });
    if (line.result) result = line.result;
    else yield outputOf(line);
  }
  if (!result) throw new ConnectionError('the answer from computerfsd ended with no result', 'unknown');
  yield { type: 'result', result };
}

/** An answer that lasted this long was working, even if the job was silent. */
const workingMs = 1000;

/**
 * The server cuts off a reader that falls behind, and a proxy one that hears nothing. So a broken answer is asked
 * for again from where it broke, unless that breaks at once with nothing read.
 */
export async function* followOutput(
  open: (from: number) => Promise<Answer>,
  from: number,
): AsyncGenerator<FollowedOutput, void> {
  let next = from;
  let brokeAt: number | undefined;
  for (;;) {
    const opened = Date.now();
    const answer = await open(next);
    let dropped = Number(answer.headers['computerfs-offset']) - next;
    try {
      for await (const line of answer.lines<Line>()) {
        const output = outputOf(line);
        next += dropped + output.bytes.length;
        yield { ...output, dropped, next };
        dropped = 0;
      }
      return;
    } catch (error) {
      if (!(error instanceof ConnectionError)) throw error;
      if (brokeAt === next && Date.now() - opened < workingMs) throw error;
      brokeAt = next;
    }
  }
}
