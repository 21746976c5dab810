// A stand-in plays the failures that a real server has only with replicas, or behind a proxy.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { type TestContext, test } from 'node:test';
import { inspect } from 'node:util';
import { Computerfs } from '@computerfs/client';
import { newDirectory, run, serve } from '../../testing/fixture.ts';

async function standIn(t: TestContext, listener: RequestListener, prefix = '') {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix}`;
  return new Computerfs({ url, token: 'token' }).workspace('a');
}

test('a 503 says whether the command ran, and is not repeated', async (t) => {
  let requests = 0;
  const workspace = await standIn(t, (request, response) => {
    requests++;
    const problem = '"error": "the bucket is away", "code": "EIO", "ran": "yes"';
    if (request.url?.endsWith('/stream')) response.end(`{"stdout": "YQ=="}\n{${problem}, "status": 503}\n`);
    else response.writeHead(503).end(`{${problem}}`);
  });
  const expected = { name: 'ComputerfsError', status: 503, code: 'EIO', ran: 'yes', message: 'the bucket is away' };
  await assert.rejects(workspace.exec('true'), expected);
  await assert.rejects(Array.fromAsync(workspace.execStream('true')), expected);
  assert.equal(requests, 2);
});

test("a proxy's page is an error, and not a missing file", async (t) => {
  const workspace = await standIn(t, (request, response) => response.writeHead(404).end(`<p>${request.url}`), '/api/');
  await assert.rejects(workspace.exists('f'), {
    status: 404,
    message: 'HTTP 404: <p>/api/v1/workspaces/a/stat/workspace/f',
  });
});

test('a file that is cut short is an error', async (t) => {
  const workspace = await standIn(t, (_, response) => {
    response.writeHead(200, { 'content-length': 100 }).write('start', () => response.destroy());
  });
  await assert.rejects(workspace.readFile('f'), { name: 'ConnectionError' });
  await assert.rejects(async () => Array.fromAsync(await workspace.readFileStream('f')), { name: 'ConnectionError' });
});

test("a portal's page, or half a line, never passes for an answer", async (t) => {
  const workspace = await standIn(t, (request, response) => {
    response.writeHead(200, { 'computerfs-offset': 0 }).end(request.method === 'GET' ? '{"stdout": "Y' : '<html>');
  });
  const expected = { name: 'ConnectionError', ran: 'unknown' };
  await assert.rejects(workspace.exec('true'), expected);
  await assert.rejects(Array.fromAsync(workspace.followJob(1)), expected);
});

test('a silent job is followed through a proxy that ends idle connections', async (t) => {
  t.mock.timers.enable({ apis: ['Date'] });
  let requests = 0;
  const workspace = await standIn(t, (_, response) => {
    requests++;
    t.mock.timers.tick(60_000);
    response.writeHead(200, { 'computerfs-offset': 0 }).end(requests < 4 ? '{' : '{"stdout": "YQ=="}\n');
  });
  assert.deepEqual(await Array.fromAsync(workspace.followJob(1), ({ next }) => next), [1]);
});

test("git's output is whole, or an error", async (t) => {
  const workspace = await standIn(t, (_, response) => response.end('{"exitCode": 0, "truncated": true}'));
  await assert.rejects(workspace.git(['diff']), /too much/);
});

test('what the server would take for something else is not sent', async (t) => {
  const workspace = await standIn(t, (_, response) => response.end('{}'));
  const calls = [
    () => workspace.writeFile('f', undefined as never),
    () => workspace.writeFile('f', new ArrayBuffer(1) as never),
    () => workspace.undo(5 as never),
    () => workspace.undo({ id: 0 }),
    () => workspace.undo({ id: Number('five') }),
    () => workspace.diff(5 as never),
    () => workspace.diff({ id: 0 }),
    () => workspace.exec('true', { timeoutMs: Number.POSITIVE_INFINITY }),
    () => workspace.createToken({ access: 'read', expiresIn: Number.NaN }),
    () => workspace.fetch(80, '/', { headers: { Authorization: 'Basic a' } }),
    () => workspace.fetch(80, '/', { redirect: 'follow' } as never),
    () => new Computerfs({ url: `unix:${newDirectory()}/absent`, token: 'a' }).createWorkspace('a', { from: '' }),
  ];
  for (const call of calls) await assert.rejects(call(), TypeError, String(call));
});

test('a url that is refused is not repeated, since it may hold a secret', () => {
  for (const url of ['hidden', 'http://user:hidden@127.0.0.1', 'http://127.0.0.1/?hidden', 'http://127.0.0.1:hidden']) {
    const isDiscreet = (error: Error) => error instanceof TypeError && !inspect(error).includes('hidden');
    assert.throws(() => new Computerfs({ url, token: 'a' }), isDiscreet, url);
  }
});

test('a busy server is asked again, unless the body was a stream or the caller has given up', async (t) => {
  const bodies: string[] = [];
  const controller = new AbortController();
  const workspace = await standIn(t, async (request, response) => {
    bodies.push((await request.toArray()).join(''));
    if (bodies.length === 2) response.end('{}');
    else response.writeHead(429).end('{"error": "busy"}');
    if (bodies.length === 5) controller.abort(new Error('too slow'));
  });
  await workspace.writeFile('f', new Blob(['blob']));
  await assert.rejects(workspace.writeFile('f', new Blob(['stream']).stream()), { status: 429 });
  await assert.rejects(workspace.writeFile('f', 'text', { signal: controller.signal }), /too slow/);
  assert.deepEqual(bodies, ['blob', 'blob', 'stream', 'text', 'text']);
});

test('a refusal ends an upload that has not', async (t) => {
  const workspace = await standIn(t, (_, response) => response.writeHead(413).end('{"error": "too large"}'));
  const { promise: cancelled, resolve: cancel } = Promise.withResolvers();
  const endless = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(1 << 16)), cancel });
  await assert.rejects(workspace.writeFile('f', endless), { status: 413 });
  await cancelled;
});

test('with no server, nothing ran', async () => {
  const workspace = new Computerfs({ url: `unix:${join(newDirectory(), 'absent')}`, token: 'token' }).workspace('a');
  await assert.rejects(workspace.exec('true'), { name: 'ConnectionError', ran: 'no' });
  await assert.rejects(workspace.exists('f'), { name: 'ConnectionError' });
  await assert.rejects(workspace.mcp(), /needs an http or https URL/);
});

test('an option that does not apply is refused by name', () => {
  assert.throws(() => new Computerfs({ url: 'http://127.0.0.1', token: 'a', args: [] }), /no option args/);
  assert.throws(() => new Computerfs({ dir: 'a', token: 'a' }), /no option token/);
  assert.throws(() => new Computerfs({ url: 'http://127.0.0.1', token: 'a', ca: 'a' }), /ca needs/);
});

test('over TLS, only a certificate that is trusted is taken', async (t) => {
  const cwd = newDirectory();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out certificate';
  await run('openssl', `${request} -subj /CN=test -addext subjectAltName=IP:127.0.0.1`.split(' '), { cwd });
  const flags = ['--tls-cert', join(cwd, 'certificate'), '--tls-key', join(cwd, 'key')];
  const { options, stop } = await serve(newDirectory(), '127.0.0.1:0', flags);
  t.after(stop);
  const trusting = new Computerfs({ ...options, ca: readFileSync(join(cwd, 'certificate')) });
  assert.equal((await trusting.workspace('a').exec('echo hi')).stdout, 'hi\n');
  await assert.rejects(new Computerfs(options).health(), /self-signed/);
});
