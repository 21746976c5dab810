import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { createReadStream, openAsBlob, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { absolutePath, Computerfs, quote } from '@computerfs/client';
import { newDirectory, untilIdle } from '../../testing/fixture.ts';

const computerfs = new Computerfs({ dir: newDirectory() });
after(() => computerfs.close());

test('odd names stay what they are', async () => {
  const workspace = computerfs.workspace('names');
  const names = [
    'a b',
    ' ',
    '50%',
    '%2e%2e',
    '%2F',
    'a?b=c',
    'a#b',
    'a+b&c',
    '日本 é😀',
    'e\u0301',
    '...',
    '..a',
    'a..',
  ];
  names.push('back\\slash', 'line\nend', `it's "$x"`, '-rf', 'a;b:c', '~');
  for (const name of names) {
    const path = `${name}/${name}`;
    const { changes } = await workspace.writeFile(path, name);
    assert.ok(
      changes.some((change) => change.path === `/workspace/${path}`),
      path,
    );
    assert.equal(await workspace.readFile(`/workspace/${path}`), name);
    assert.equal((await workspace.stat(path)).name, name);
    assert.equal((await workspace.exec(`cat ./${quote(name)}`, { cwd: name })).stdout, name);
    assert.equal((await workspace.blame(path)).commands.length, 1);
    assert.match(await workspace.diff({ paths: [path] }), /^\+\+\+ /m);
  }
  assert.deepEqual((await workspace.readdir()).map(({ name }) => name).sort(), names.toSorted());
  for (const name of names) await workspace.rm(name, { recursive: true });
  assert.deepEqual(await workspace.readdir(), []);
});

test("'..' names the file that a script would reach, and never another route", async () => {
  const workspace = computerfs.workspace('dots');
  await computerfs.workspace('other').writeFile('secret', 'theirs');
  await workspace.exec('mkdir -p a/b; ln -s a/b link; echo inner > a/f; echo outer > f; echo temporary > /tmp/f');
  for (const path of ['link/../f', 'a/../f', './a//b/.././f', '../tmp/f', '../../../tmp/f']) {
    assert.equal(await workspace.readFile(path), (await workspace.exec(`cat ${path}`)).stdout, path);
  }
  await workspace.writeFile('link/../new', 'x');
  assert.equal(await workspace.readFile('a/new'), 'x');
  const climbing = '../../../other/files/workspace/secret';
  assert.equal(absolutePath(climbing), '/workspace/../other/files/workspace/secret');
  await assert.rejects(workspace.readFile(climbing), { code: 'ENOENT' });
  for (const name of ['..', '.', '', 'a/b', 'other/files/x?', 'a\n', undefined as never]) {
    assert.throws(() => computerfs.workspace(name), /workspaceName/);
  }
  await assert.rejects(workspace.deleteSnapshot('..'), { name: 'ComputerfsError' });
  await assert.rejects(workspace.rm('', { recursive: true }), /needs a path/);
});

test('every kind of content is written', async () => {
  const workspace = computerfs.workspace('content');
  const bytes = randomBytes(1_500_000);
  const file = join(newDirectory(), 'source');
  writeFileSync(file, bytes);
  for (const content of [bytes, await openAsBlob(file), createReadStream(file), new Blob([bytes]).stream()]) {
    await workspace.writeFile('f', '');
    assert.equal((await workspace.stat('f')).size, 0);
    await workspace.writeFile('f', content);
    assert.ok(bytes.equals(await workspace.readFileBuffer('f')));
  }
});

test('a large file streams both ways, and is never held whole', async () => {
  const workspace = computerfs.workspace('large');
  const piece = randomBytes(1 << 20);
  const pieces = 40;
  const sent = createHash('sha256');
  async function* source() {
    for (let index = 0; index < pieces; index++) {
      // A client that gathered the body first would not have begun the command by now.
      if (index === pieces - 1) assert.equal((await workspace.log())[0]?.state, 'running');
      sent.update(piece);
      yield piece;
    }
  }
  await workspace.writeFile('large', source());

  const before = process.memoryUsage().arrayBuffers;
  const stream = await workspace.readFileStream('large');
  await workspace.exec('true');
  assert.ok(process.memoryUsage().arrayBuffers - before < 16 << 20, 'it was read before anyone asked');
  const received = createHash('sha256');
  for await (const chunk of stream) received.update(chunk);
  assert.equal(received.digest('hex'), sent.digest('hex'));

  await (await workspace.readFileStream('large')).cancel();
  const controller = new AbortController();
  const aborted = await workspace.readFileStream('large', { signal: controller.signal });
  controller.abort(new Error('enough'));
  await assert.rejects(Array.fromAsync(aborted), /enough/);
});

test('an upload that fails or is aborted leaves the old content', async () => {
  const workspace = computerfs.workspace('broken');
  await workspace.writeFile('f', 'old');
  async function* breaking(interrupt: () => unknown) {
    yield Buffer.alloc(3 << 20);
    await interrupt();
  }
  const failing = breaking(() => Promise.reject(new Error('the source broke')));
  await assert.rejects(workspace.writeFile('f', failing), { message: 'the source broke' });
  const controller = new AbortController();
  const aborting = breaking(() => controller.abort());
  await assert.rejects(workspace.writeFile('f', aborting, { signal: controller.signal }), { name: 'AbortError' });
  await assert.rejects(workspace.writeFile('f', createReadStream(join(newDirectory(), 'absent'))), { syscall: 'open' });
  await untilIdle(workspace);
  assert.equal(await workspace.readFile('f'), 'old');
});

test('a source that fails while a local server starts rejects, and every close waits for the files', async () => {
  const dir = newDirectory();
  const local = new Computerfs({ dir });
  await assert.rejects(local.workspace('a').writeFile('f', createReadStream(join(dir, 'absent'))), { syscall: 'open' });
  await local.workspace('a').writeFile('f', '');
  void local.close();
  await local.close();
  assert.deepEqual(readdirSync(dir), ['a.db']);
});

test('a stream that is stopped has the status that a plain call would', async () => {
  const events = computerfs.workspace('deleted').execStream('echo; sleep 1000');
  await events.next();
  await computerfs.deleteWorkspace('deleted');
  await assert.rejects(Array.fromAsync(events), { name: 'ComputerfsError', status: 410, ran: 'unknown' });
});

test('a refusal has its status and code', async () => {
  const workspace = computerfs.workspace('errors');
  assert.equal(await workspace.exists('.'), false);
  await workspace.writeFile('d/f', '');
  await assert.rejects(workspace.readFile('absent'), { name: 'ComputerfsError', status: 404, code: 'ENOENT' });
  await assert.rejects(workspace.readFileStream('d'), { status: 400, code: 'EISDIR' });
  await assert.rejects(workspace.writeFile('new/', ''), { status: 400, code: 'EISDIR' });
  await assert.rejects(workspace.rm('d'), { status: 409, code: 'ENOTEMPTY' });
  assert.equal(await workspace.exists('d/f/below'), false);
  await assert.rejects(workspace.diff({ paths: [] }), /paths is empty/);
  // @ts-expect-error: JavaScript lets a wrong option through.
  await assert.rejects(workspace.rm('d', { force: true }), { status: 400, message: /force/ });
  // @ts-expect-error: the same, in a body.
  await assert.rejects(workspace.exec('true', { timeout: 5 }), { status: 400, message: /timeout/ });
});
