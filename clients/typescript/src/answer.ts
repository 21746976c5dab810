import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { ConnectionError } from './errors.js';

/** An answer whose body is still to come. Read it once, by any one method. */
export class Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly #response: IncomingMessage;
  readonly #signal: AbortSignal | undefined;

  constructor(response: IncomingMessage, signal?: AbortSignal) {
    this.status = response.statusCode ?? 500;
    this.headers = response.headers;
    this.#response = response;
    this.#signal = signal;
  }

  /** Leaving the loop early hangs up. A body that is cut off throws, and so never passes for a whole one. */
  async *chunks(): AsyncGenerator<Buffer, void> {
    try {
      for await (const chunk of this.#response) yield chunk as Buffer;
    } catch (cause) {
      this.#signal?.throwIfAborted();
      throw new ConnectionError(`the answer from computerfsd was cut off: ${String(cause)}`, 'unknown', cause);
    }
  }

  /** The server sends no faster than this is read. Cancelling it hangs up. */
  stream(): ReadableStream<Uint8Array> {
    const chunks = this.chunks();
    return new ReadableStream({
      async pull(controller) {
        const next = await chunks.next();
        if (next.done) controller.close();
        else controller.enqueue(next.value);
      },
      cancel: () => {
        this.#response.destroy();
      },
    });
  }

  async bytes(): Promise<Buffer> {
    return Buffer.concat(await Array.fromAsync(this.chunks()));
  }

  async text(): Promise<string> {
    return (await this.bytes()).toString();
  }

  async json<T>(): Promise<T> {
    return parse(await this.text());
  }

  /** Reads a body that has a JSON value on each line. */
  async *lines<T>(): AsyncGenerator<T, void> {
    let pieces: Buffer[] = [];
    for await (const chunk of this.chunks()) {
      let start = 0;
      for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
        pieces.push(chunk.subarray(start, end));
        const line = Buffer.concat(pieces).toString();
        pieces = [];
        start = end + 1;
        this.#signal?.throwIfAborted();
        yield parse<T>(line);
      }
      if (start < chunk.length) pieces.push(chunk.subarray(start));
    }
    // A proxy may end its answer cleanly when the server's broke.
    if (pieces.length > 0) throw new ConnectionError('the answer from computerfsd ended within a line', 'unknown');
  }
}

function parse<T>(text: string): T {
  try {
    return JSON.parse(text) as T;
  } catch (cause) {
    throw new ConnectionError(`the answer is not what computerfsd sends: ${String(cause)}`, 'unknown', cause);
  }
}
