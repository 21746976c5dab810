import assert from 'node:assert/strict';
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { type TestContext, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { type Backend, Computerfs, type Workspace } from '@computerfs/client';

export const clientsRoot = join(import.meta.dirname, '..');

process.env.PATH = (process.env.COMPUTERFS_BIN || join(clientsRoot, 'bin')) + delimiter + process.env.PATH;

export const run = promisify(execFile);

/** The flags that keep a Node process of a test's own from the network. */
export const offline = ['--import', join(import.meta.dirname, 'offline.ts')];

const base = mkdtempSync(join(tmpdir(), 'computerfs-'));
process.once('exit', () => rmSync(base, { recursive: true, force: true }));

export function newDirectory(): string {
  return mkdtempSync(join(base, 'test-'));
}

function hostRunsMachines() {
  return existsSync('/dev/fuse') && spawnSync('unshare', ['--user', '--map-root-user', '--mount', 'true']).status === 0;
}

/** The options of a test that needs the Linux backend. In CI it runs all the same, and fails. */
export const needsLinux = {
  skip: !process.env.CI && !hostRunsMachines() && 'the Linux backend needs /dev/fuse and user namespaces',
};

/** Starts a computerfsd as an operator would. */
export async function serve(dir: string, listen = '127.0.0.1:0', args: string[] = []) {
  const token = 'a-token-that-only-these-tests-use';
  const child = spawn('computerfsd', ['--dir', dir, '--listen', listen, '--exit-with-stdin', ...args], {
    env: { ...process.env, COMPUTERFS_TOKEN: token },
  });
  let log = '';
  child.stderr.on('data', (text) => {
    log = (log + text).slice(-2000);
  });
  const closed = once(child, 'exit');
  const failed = closed.then(() => assert.fail(`computerfsd ended: ${log}`));
  const [url] = (await Promise.race([once(createInterface(child.stdout), 'line'), failed])) as [string];
  async function end(signal: NodeJS.Signals) {
    child.kill(signal);
    await closed;
  }
  return { options: { url, token }, stop: () => end('SIGTERM'), kill: () => end('SIGKILL') };
}

export interface Setting {
  backend: Backend;
  workspace: Workspace;
  /** Kills the server, and starts another at the same address. */
  restart(): Promise<void>;
}

/** Runs a test on a new server of each backend. */
export function onEachBackend(name: string, body: (setting: Setting, t: TestContext) => Promise<void>) {
  for (const backend of ['shell', 'linux'] as const) {
    test(`${name} (${backend})`, backend === 'linux' ? needsLinux : {}, async (t) => {
      const dir = newDirectory();
      const socket = `unix:${join(newDirectory(), 'socket')}`;
      const start = () => serve(dir, socket, ['--backend', backend, '--drain', '1ms']);
      let server = await start();
      t.after(() => server.stop());
      async function restart() {
        await server.kill();
        server = await start();
      }
      await body({ backend, workspace: new Computerfs(server.options).workspace('agent'), restart }, t);
    });
  }
}

/** Checks that the latest script ran where the test meant it to. */
export async function assertRanOn({ workspace, backend }: Pick<Setting, 'workspace' | 'backend'>, script: string) {
  const command = (await workspace.log()).find((logged) => logged.script.includes(script));
  assert.equal(command?.backend, backend);
}

export function assertEachMatches(texts: string[], patterns: RegExp[]) {
  assert.equal(texts.length, patterns.length);
  for (const [index, pattern] of patterns.entries()) assert.match(texts[index] ?? '', pattern);
}

export async function eventually(what: string, holds: () => boolean | Promise<boolean>) {
  for (const deadline = Date.now() + 60_000; !(await holds()); await sleep(20)) {
    assert.ok(Date.now() < deadline, `it never came true that ${what}`);
  }
}

export function untilIdle(workspace: Workspace) {
  return eventually('no script runs', async () => (await workspace.log()).every(({ state }) => state !== 'running'));
}
