import type { ExecOptions, Workspace } from '@computerfs/client';
import { OutputDecoder, outputTypes } from '@computerfs/client/adapter';
import type { Experimental_SandboxProcess as SandboxProcess, Experimental_SandboxSession as SandboxSession } from 'ai';

type RunResult = Awaited<ReturnType<SandboxSession['run']>>;

/** Keeps the start of a stream's text, and counts all of it. */
class LimitedText {
  text = '';
  length = 0;
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(piece: string): void {
    const room = Math.max(this.#limit - this.length, 0);
    // A cut must not leave half of a surrogate pair.
    this.text += piece.slice(0, room).replace(/[\ud800-\udbff]$/, '');
    this.length += piece.length;
  }
}

export async function run(
  workspace: Workspace,
  command: string,
  options: ExecOptions,
  limit?: number,
): Promise<RunResult> {
  if (limit === undefined) {
    const { exitCode, stdout, stderr } = await workspace.exec(command, options);
    return { exitCode, stdout, stderr };
  }
  if (!Number.isSafeInteger(limit) || limit < 1) throw new RangeError('maxOutputLength must be a positive integer');
  const streams = { stdout: new LimitedText(limit), stderr: new LimitedText(limit) };
  const decoder = new OutputDecoder();
  let exitCode = 0;
  for await (const event of workspace.execStream(command, options)) {
    if (event.type === 'result') exitCode = event.result.exitCode;
    else streams[event.type].add(decoder.write(event));
  }
  for (const type of outputTypes) streams[type].add(decoder.end(type));
  const { stdout, stderr } = streams;
  return {
    exitCode,
    stdout: stdout.text,
    stderr: stderr.text,
    stdoutLength: stdout.length,
    stderrLength: stderr.length,
  };
}

/** How much of one stream may wait for its reader. */
const unreadLimit = 64 << 20;

/** One stream of a process. It never holds the other up, since a caller may read only one, or neither. */
class Pipe {
  readonly readable: ReadableStream<Uint8Array>;
  /** It is unset once the stream has ended, or was cancelled. */
  #controller: ReadableStreamDefaultController<Uint8Array> | undefined;

  constructor() {
    this.readable = new ReadableStream<Uint8Array>(
      {
        start: (controller) => {
          this.#controller = controller;
        },
        cancel: () => {
          this.#controller = undefined;
        },
      },
      { highWaterMark: unreadLimit, size: (chunk) => chunk.length },
    );
  }

  write(bytes: Uint8Array): void {
    if ((this.#controller?.desiredSize ?? 0) < 0)
      this.fail(new Error(`over ${unreadLimit} bytes of output were not read`));
    this.#controller?.enqueue(bytes);
  }

  close(): void {
    this.#controller?.close();
    this.#controller = undefined;
  }

  fail(reason: unknown): void {
    this.#controller?.error(reason);
    this.#controller = undefined;
  }
}

/** The server holds each piece of input whole. */
const inputPiece = 1 << 20;

/** Runs a command as a job. */
export async function spawn(
  workspace: Workspace,
  command: string,
  { signal, timeoutMs: _, ...options }: ExecOptions,
  hasInput: boolean,
): Promise<SandboxProcess & { stdin?: WritableStream<Uint8Array> }> {
  signal?.throwIfAborted();
  // This request is not aborted, or a job could start whose id nobody has.
  const id = await workspace.startJob(command, { ...options, stdin: hasInput ? undefined : '' });
  const pipes = { stdout: new Pipe(), stderr: new Pipe() };

  async function kill() {
    await workspace.killJob(id);
  }

  function fail(reason: unknown) {
    pipes.stdout.fail(reason);
    pipes.stderr.fail(reason);
  }

  async function follow() {
    try {
      for await (const { type, bytes, dropped } of workspace.followJob(id, { signal })) {
        if (dropped > 0)
          fail(new Error(`job ${id} printed too fast, and ${dropped} bytes were lost: use run, or a file`));
        pipes[type].write(bytes);
      }
      const { exitCode, error } = await workspace.job(id);
      if (exitCode === null) throw new Error(`job ${id} did not finish: ${error ?? 'its server or worker died'}`);
      pipes.stdout.close();
      pipes.stderr.close();
      return { exitCode };
    } catch (error) {
      fail(error);
      if (signal?.aborted) await kill();
      throw error;
    }
  }

  const ended = follow();
  ended.catch(() => {}); // the caller need not wait
  const started = { stdout: pipes.stdout.readable, stderr: pipes.stderr.readable, wait: () => ended, kill };
  if (!hasInput) return started;
  const close = () => workspace.feedJob(id, '', { close: true });
  const stdin = new WritableStream<Uint8Array>({
    async write(bytes) {
      for (let start = 0; start < bytes.length; start += inputPiece) {
        await workspace.feedJob(id, bytes.subarray(start, start + inputPiece), { signal });
      }
    },
    close,
    abort: close,
  });
  return { ...started, stdin };
}
