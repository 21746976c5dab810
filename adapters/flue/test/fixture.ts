import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

process.env.PATH = join(import.meta.dirname, '../bin') + delimiter + process.env.PATH;

export const run = promisify(execFile);

const base = mkdtempSync(join(tmpdir(), 'computerfs-'));
process.once('exit', () => rmSync(base, { recursive: true, force: true }));

export function newDirectory(): string {
  return mkdtempSync(join(base, 'test-'));
}

/** Starts a computerfsd as an operator would. */
export async function serve(dir: string, listen = '127.0.0.1:0') {
  const token = 'test-token';
  const child = spawn('computerfsd', ['--dir', dir, '--listen', listen, '--exit-with-stdin'], {
    env: { ...process.env, COMPUTERFS_TOKEN: token },
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const closed = once(child, 'close');
  const [url] = (await once(createInterface(child.stdout), 'line')) as [string];
  async function stop() {
    child.kill();
    await closed;
  }
  return { options: { url, token }, stop };
}

export async function eventually(what: string, holds: () => boolean | Promise<boolean>) {
  for (const deadline = Date.now() + 20_000; !(await holds()); await sleep(20)) {
    assert.ok(Date.now() < deadline, `it never came true that ${what}`);
  }
}
