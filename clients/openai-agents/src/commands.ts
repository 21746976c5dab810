import { StringDecoder } from 'node:string_decoder';
import type { ExecOptions, Workspace } from '@computerfs/client';
import { type SandboxExecResult, SandboxPtySessionNotFoundError } from '@openai/agents-core/sandbox';
import { truncateOutput } from '@openai/agents-core/sandbox/internal';

interface Reader {
  next: number;
  decoders: Record<'stdout' | 'stderr', StringDecoder>;
}

export interface Patience {
  yieldTimeMs: number;
  maxOutputTokens?: number;
}

const interrupt = '\u0003';
const endOfInput = '\u0004';

/** An answer is given early once it has this many characters, so a flood of output takes bounded memory. */
const answerLimit = 1 << 20;

/** A command that ends at once is answered with its status, even if the caller would not wait at all. */
const shortestWaitMs = 250;

/** A session's commands. Each is a job, so one that outlasts its wait goes on, with the job's id as its session id. */
export class Commands {
  readonly #workspace: Workspace;
  /** The jobs that have not been read to their end. */
  readonly #readers = new Map<number, Reader>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  async start(script: string, options: ExecOptions, patience: Patience): Promise<SandboxExecResult> {
    const id = await this.#workspace.startJob(script, options);
    const reader = { next: 0, decoders: { stdout: new StringDecoder(), stderr: new StringDecoder() } };
    this.#readers.set(id, reader);
    return this.#read(id, reader, patience);
  }

  /** The input is a pipe, so Ctrl-C and Ctrl-D are acted on here, as a terminal would. */
  async feed(id: number, characters: string, patience: Patience): Promise<SandboxExecResult> {
    const reader = this.#readers.get(id);
    if (!reader) throw new SandboxPtySessionNotFoundError(`no command is running with the session ID ${id}`);
    const close = characters.endsWith(endOfInput);
    if (characters.includes(interrupt)) await this.#workspace.killJob(id);
    else if (characters) await this.#workspace.feedJob(id, close ? characters.slice(0, -1) : characters, { close });
    return this.#read(id, reader, patience);
  }

  async killAll(): Promise<void> {
    const ids = [...this.#readers.keys()];
    this.#readers.clear();
    await Promise.all(ids.map((id) => this.#workspace.killJob(id)));
  }

  async #read(id: number, reader: Reader, { yieldTimeMs, maxOutputTokens }: Patience): Promise<SandboxExecResult> {
    const started = Date.now();
    const printed = { output: '', stdout: '', stderr: '' };
    const signal = AbortSignal.timeout(Math.max(yieldTimeMs, shortestWaitMs));
    try {
      for await (const { type, bytes, dropped, next } of this.#workspace.followJob(id, { from: reader.next, signal })) {
        const text = reader.decoders[type].write(bytes);
        if (dropped > 0) printed.output += `[${dropped} bytes of output were lost]\n`;
        printed.output += text;
        printed[type] += text;
        reader.next = next;
        if (printed.output.length > answerLimit) break;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    const { state, exitCode, outputSize = 0 } = await this.#workspace.job(id);
    const ended = state !== 'running' && reader.next >= outputSize;
    if (ended) this.#readers.delete(id);
    const { text, originalTokenCount } = truncateOutput(printed.output, maxOutputTokens);
    const wallTimeSeconds = (Date.now() - started) / 1000;
    return {
      ...printed,
      output: text,
      originalTokenCount,
      wallTimeSeconds,
      ...(ended ? { exitCode } : { sessionId: id }),
    };
  }
}
