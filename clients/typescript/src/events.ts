// The two answers that come as lines of JSON: a streamed exec, and a job's output.
import type { Answer } from './answer.js';
import { ComputerfsError, ConnectionError, type Ran } from './errors.js';
import type { ExecEvent, ExecResult, FollowedOutput, Output } from './types.js';

interface Line {
  stdout?: string;
  stderr?: string;
  result?: ExecResult;
  error?: string;
  ran?: Ran;
}

function outputOf({ stdout, stderr }: Line): Output {
  return { type: stdout === undefined ? 'stderr' : 'stdout', bytes: Buffer.from(stdout ?? stderr ?? '', 'base64') };
}

export async function* execEvents(answer: Answer): AsyncGenerator<ExecEvent, void> {
  let result: ExecResult | undefined;
  for await (const line of answer.lines<Line>()) {
    // The answer's own status went out with the first output. This is the one that a plain exec would have had.
    if (line.error) throw new ComputerfsError(line.ran ? 503 : 500, { error: line.error, ran: line.ran });
    if (line.result) result = line.result;
    else yield outputOf(line);
  }
  if (!result) throw new ConnectionError('the answer from computerfsd ended with no result', 'unknown');
  yield { type: 'result', result };
}

/** The server cuts off a reader that falls behind, so a broken answer is asked for again from where it broke. */
export async function* followOutput(
  open: (from: number) => Promise<Answer>,
  from: number,
): AsyncGenerator<FollowedOutput, void> {
  let next = from;
  let brokeAt: number | undefined;
  for (;;) {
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
      if (!(error instanceof ConnectionError) || brokeAt === next) throw error;
      brokeAt = next;
    }
  }
}
