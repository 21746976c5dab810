import { ComputerfsError, type ExecOptions, type Output, type Workspace } from '@computerfs/client';
import { OutputDecoder, outputTypes } from '@computerfs/client/adapter';
import { type SandboxExecResult, SandboxPtySessionNotFoundError } from '@openai/agents-core/sandbox';
import { truncateOutput } from '@openai/agents-core/sandbox/internal';

interface Reader {
  next: number;
  decoder: OutputDecoder;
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

/** A timer that is set for longer fires at once. */
const longestWaitMs = 2 ** 31 - 1;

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
    const reader = { next: 0, decoder: new OutputDecoder() };
    this.#readers.set(id, reader);
    return this.#read(id, reader, patience);
  }

  /** The input is a pipe, so Ctrl-C and Ctrl-D are acted on here, as a terminal would. */
  async feed(id: number, characters: string, patience: Patience): Promise<SandboxExecResult> {
    const reader = this.#readers.get(id);
    if (!reader) throw new SandboxPtySessionNotFoundError(`no command is running with the session ID ${id}`);
    if (characters.includes(interrupt)) await this.#workspace.killJob(id);
    else if (characters) await this.#write(id, characters);
    return this.#read(id, reader, patience);
  }

  async #write(id: number, characters: string): Promise<void> {
    const close = characters.endsWith(endOfInput);
    try {
      await this.#workspace.feedJob(id, close ? characters.slice(0, -1) : characters, { close });
    } catch (error) {
      // If it has ended meanwhile, the model needs its last output and its status, which say why.
      const isClosed = error instanceof ComputerfsError && error.status === 409;
      if (!isClosed || (await this.#workspace.job(id)).state === 'running') throw error;
    }
  }

  async killAll(): Promise<void> {
    const ids = [...this.#readers.keys()];
    this.#readers.clear();
    await Promise.all(ids.map((id) => this.#workspace.killJob(id)));
  }

  async #read(id: number, reader: Reader, { yieldTimeMs, maxOutputTokens }: Patience): Promise<SandboxExecResult> {
    const started = Date.now();
    const printed = { output: '', stdout: '', stderr: '' };
    function print(type: Output['type'], text: string) {
      printed.output += text;
      printed[type] += text;
    }
    const signal = AbortSignal.timeout(Math.min(Math.max(Math.ceil(yieldTimeMs), shortestWaitMs), longestWaitMs));
    try {
      for await (const output of this.#workspace.followJob(id, { from: reader.next, signal })) {
        if (output.dropped > 0) printed.output += `[${output.dropped} bytes of output were lost]\n`;
        print(output.type, reader.decoder.write(output));
        reader.next = output.next;
        if (printed.output.length > answerLimit) break;
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    const { state, exitCode, outputSize = 0 } = await this.#workspace.job(id);
    const ended = state !== 'running' && reader.next >= outputSize;
    if (ended) {
      this.#readers.delete(id);
      for (const type of outputTypes) print(type, reader.decoder.end(type));
    }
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
