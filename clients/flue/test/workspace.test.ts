import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { computerfsSandbox, workspaceName } from '@computerfs/flue';
import { eventually, newDirectory, serve } from '../../testing/fixture.ts';

const args = ['--max-running', '2', '--git-name', 'Agent', '--git-email', 'agent@example.com'];
const sandbox = computerfsSandbox({ dir: newDirectory(), args });
after(() => sandbox.close());

test('every id has a workspace of its own', async () => {
  const long = 'x'.repeat(128);
  const ids = ['a', 'A', 'a/b', 'a-b', 'a b', '', '.', '..', '../a', '-', 'a\n', '\0', '日本', '\ud800', '\ud801'];
  ids.push(long, `${long}1`, `${long}2`, workspaceName('A'));
  assert.equal(new Set(ids.map((id) => workspaceName(id).toLowerCase())).size, ids.length);
  for (const [index, id] of ids.entries()) await sandbox.workspace(id).writeFile('index', `${index}`);
  for (const [index, id] of ids.entries()) assert.equal(await sandbox.workspace(id).readFile('index'), `${index}`);
});

test('a name stays the same from one version to the next', () => {
  assert.equal(workspaceName('ticket-42'), 'ticket-42');
  assert.equal(workspaceName('Ticket/42'), 'ticket-42.3515ab716a73548a062d16f96d22c466');
});

test("files follow Flue's contract", async () => {
  const files = await sandbox.createSandbox({ id: 'files' });
  const bytes = new Uint8Array(randomBytes(3_000_000));
  const name = '50% off?#\\ é\n';
  await files.writeFile(`deep/er/${name}`, bytes);
  assert.deepEqual(await files.readFileBuffer(`/workspace/deep/er/${name}`), bytes);
  assert.deepEqual(await files.readdir('deep/er'), [name]);
  assert.ok((await files.readdir('/')).includes('workspace'));
  await files.writeFile('marked', '\ufeffa\r\n');
  assert.equal(await files.readFile('marked'), '\ufeffa\r\n');

  await files.exec('touch -d @1000 marked; ln -s marked link; ln -s nowhere dangling');
  const marked = { isFile: true, isDirectory: false, size: 6, mtime: new Date(1_000_000) };
  assert.deepEqual(await files.stat('marked'), { ...marked, isSymbolicLink: false });
  assert.deepEqual(await files.stat('link'), { ...marked, isSymbolicLink: true });
  assert.equal(await files.exists('dangling'), false);
  assert.equal(await files.exists('\ud800'), false);

  await assert.rejects(files.readFile('deep'), { code: 'EISDIR' });
  await assert.rejects(files.readdir('marked'), { code: 'ENOTDIR' });
  await assert.rejects(files.mkdir('deep'), { code: 'EEXIST' });
  await assert.rejects(files.rm('deep', { force: true }), { code: 'ENOTEMPTY' });
  await files.rm('deep', { recursive: true });
  await assert.rejects(files.rm('deep', { recursive: true }), { code: 'ENOENT' });
  await files.rm('deep', { force: true });
});

test('exec takes a directory, variables, input and a timeout', async () => {
  const workspace = sandbox.workspace('exec');
  await workspace.mkdir('a/b', { recursive: true });
  const result = await workspace.exec('echo $PWD $A; cat >&2; exit 3', { cwd: 'a/b', env: { A: '1' }, stdin: 'in' });
  assert.deepEqual([result.stdout, result.stderr, result.exitCode], ['/workspace/a/b 1\n', 'in', 3]);
  assert.equal((await workspace.exec('pwd', { cwd: 'absent/../a' })).stdout, '/workspace/a\n');
  assert.equal((await workspace.exec('sleep 60', { timeoutMs: 50 })).exitCode, 124);
});

test('aborting stops the script', async () => {
  const workspace = sandbox.workspace('abort');
  const controller = new AbortController();
  const running = workspace.exec('touch started; sleep 100', { signal: controller.signal });
  await eventually('it has started', () => workspace.exists('started'));
  controller.abort();
  await assert.rejects(running, { name: 'AbortError' });
  await eventually('it has stopped', async () => (await workspace.log(1))[0]?.state !== 'running');
});

test('a busy server is asked again', async () => {
  const workspace = sandbox.workspace('busy');
  await Promise.all(Array.from({ length: 6 }, () => workspace.exec('sleep 0.05; echo >> lines')));
  assert.equal(await workspace.readFile('lines'), '\n'.repeat(6));
});

test('the application has undo and snapshots', async () => {
  const workspace = sandbox.workspace('history');
  const { id } = await workspace.exec('echo one > a');
  await workspace.createSnapshot('first');
  await workspace.writeFile('a', 'two\n');
  assert.match(await workspace.diff(), /^-one\n\+two$/m);
  assert.match(await workspace.snapshotDiff('first'), /^\+two$/m);
  await assert.rejects(workspace.undo({ id }), { name: 'ComputerfsError', status: 409, paths: ['/workspace/a'] });
  await workspace.restoreSnapshot('first');
  assert.equal(await workspace.readFile('a'), 'one\n');
  await workspace.undo({ id, force: true });
  assert.equal(await workspace.exists('a'), false);
  await workspace.exec('touch b c');
  await workspace.undo({ paths: ['b'] });
  assert.deepEqual(await workspace.readdir('.'), ['c']);
  await workspace.deleteSnapshot('first');
  assert.deepEqual(await workspace.snapshots(), []);
});

test('a command that cannot be undone says so', async (t) => {
  const small = computerfsSandbox({ dir: newDirectory(), args: ['--quota', '1MB'] });
  t.after(() => small.close());
  const workspace = small.workspace('full');
  // With so many names for one file, the list of a command's changes does not fit.
  const result = await workspace.exec('touch f; for i in {1..1500}; do ln f $(printf %0200d $i); done');
  assert.equal(result.cannotUndo, true);
  assert.match(result.stderr, /cannot be undone/);
  const warned = once(process, 'warning');
  await workspace.writeFile('f', 'new');
  assert.match(String(await warned), /write \/workspace\/f\) cannot be undone/);
});

test('the application has git, with arguments that no shell expands', async () => {
  const workspace = sandbox.workspace('git');
  const message = `it's $HOME "and" *`;
  await assert.rejects(workspace.git(['status']), /128: fatal: not a git repository/);
  await workspace.writeFile('a', 'one\n');
  for (const args of [['init'], ['add', '.'], ['commit', '-m', message]]) await workspace.git(args);
  assert.equal(await workspace.git(['log', '--format=%s']), `${message}\n`);
});

test('a local server that was killed or closed starts again', async () => {
  const dir = newDirectory();
  const program = join(newDirectory(), 'server');
  writeFileSync(program, '#!/bin/sh\necho $$ > "$0.pid"\nexec computerfsd "$@"\n', { mode: 0o755 });
  const local = computerfsSandbox({ dir, program });
  await local.workspace('a').writeFile('kept', 'yes');
  process.kill(Number(readFileSync(`${program}.pid`, 'utf8')), 'SIGKILL');
  await eventually('it answers again', () => local.workspace('a').exists('kept'));
  await local.close();
  assert.deepEqual(readdirSync(dir), ['a.db']);
  assert.equal(await local.workspace('a').readFile('kept'), 'yes');
  await local.close();
});

test('a mistake in the options names its cause', async (t) => {
  const dir = newDirectory();
  const create = (...given: Parameters<typeof computerfsSandbox>) =>
    computerfsSandbox(...given).createSandbox({ id: 'a' });
  assert.throws(() => create({ url: 'http://127.0.0.1', token: '' }), /either \{ dir \} or \{ url, token \}/);
  assert.throws(() => create({ url: '127.0.0.1:7420', token: 'a' }), /must start with http/);
  await assert.rejects(create({ dir, program: join(dir, 'absent') }), /Put computerfsd on PATH/);
  await assert.rejects(create({ dir, args: ['--colour'] }), /unknown flag: --colour/);

  const server = await serve(dir, `unix:${join(dir, 'socket')}`);
  t.after(server.stop);
  await create(server.options);
  await assert.rejects(create({ ...server.options, token: 'wrong' }), { status: 401 });
  await server.stop();
  await assert.rejects(create(server.options), /socket did not answer/);
});

test('a session keeps its directory, and a job is fed, read and killed', async () => {
  const workspace = sandbox.workspace('jobs');
  await workspace.exec('cd /tmp', { session: 'one' });
  assert.equal((await workspace.exec('pwd', { session: 'one' })).stdout, '/tmp\n');
  assert.equal((await workspace.exec('pwd')).stdout, '/workspace\n');

  const id = await workspace.startJob('cat; sleep 1000');
  await workspace.feedJob(id, 'hello', { close: true });
  await eventually('the job has printed', async () => (await workspace.jobOutput(id)).next === 5);
  assert.deepEqual(
    (await workspace.jobs()).map((job) => job.state),
    ['running'],
  );
  assert.equal((await workspace.killJob(id)).exitCode, 137);
  const output = await workspace.jobOutput(id, 3);
  assert.deepEqual(output, { bytes: new TextEncoder().encode('lo'), dropped: 0, next: 5, ended: true });
});
