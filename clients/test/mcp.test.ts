import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { type CallToolRequest, CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { eventually, newDirectory, run, serve } from '../testing/fixture.ts';

const file = join(newDirectory(), 'agent.db');
const client = new Client({ name: 'test', version: '1' });
await client.connect(
  new StdioClientTransport({ command: 'computerfs', args: ['-w', file, 'mcp', '--max-memory', '100MB'] }),
);
after(() => client.close());

/** Returns a tool's text, after "error: " if it failed. */
async function call(name: string, parameters: CallToolRequest['params']['arguments'], signal?: AbortSignal) {
  const answer = await client.callTool({ name, arguments: parameters }, undefined, { signal });
  const { content, isError } = CallToolResultSchema.parse(answer);
  return (isError ? 'error: ' : '') + content.map((part) => (part.type === 'text' ? part.text : part.type)).join('');
}

test('the tools are listed, with hints', async () => {
  const { tools } = await client.listTools();
  const names = (listed: typeof tools) => listed.map((tool) => tool.name).sort();
  assert.deepEqual(names(tools), ['bash', 'edit', 'glob', 'grep', 'job', 'read', 'undo', 'write']);
  assert.deepEqual(names(tools.filter((tool) => tool.annotations?.readOnlyHint)), ['glob', 'grep', 'read']);
});

test('every tool works', async () => {
  assert.doesNotMatch(await call('write', { path: 'src/a.txt', content: 'one\r\ntwo\r\n' }), /^error/);
  assert.match(await call('edit', { path: 'src/a.txt', oldText: 'one\ntwo', newText: 'one\n2' }), /^\+2/m);
  assert.match(await call('read', { path: 'src/a.txt', offset: 2 }), /2/);
  assert.match(await call('grep', { pattern: '^o', include: '*.txt' }), /src\/a\.txt:1:one/);
  assert.match(await call('glob', { pattern: '**/*.txt' }), /src\/a\.txt/);
  assert.match(await call('bash', { command: 'wc -c < src/a.txt; rm -r src' }), /^8\n.*deleted \/workspace\/src/s);
  assert.match(await call('read', { path: 'src/a.txt' }), /^error: .*No such file/);
  assert.doesNotMatch(await call('undo', {}), /^error/);
  assert.match(await call('read', { path: 'src/a.txt' }), /one/);
});

test('an image is read as an image', async () => {
  const pixel = 'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7';
  await call('bash', { command: `base64 -d <<< ${pixel} > pixel.gif` });
  const answer = await client.callTool({ name: 'read', arguments: { path: 'pixel.gif' } });
  const image = CallToolResultSchema.parse(answer).content.find((part) => part.type === 'image');
  assert.deepEqual(image, { type: 'image', mimeType: 'image/gif', data: pixel });
});

test('cancelling a call stops its script', async () => {
  const controller = new AbortController();
  const running = call('bash', { command: 'echo yes > started; while :; do :; done' }, controller.signal);
  await eventually('it has started', async () => !(await call('read', { path: 'started' })).startsWith('error'));
  controller.abort();
  await assert.rejects(running, /abort/i);
  await eventually('it has stopped', async () => {
    const { stdout } = await run('computerfs', ['-w', file, 'log', '--json']);
    return (JSON.parse(stdout) as { state: string }[]).every((command) => command.state !== 'running');
  });
});

const runaways: [command: string, timeout: number, ending: RegExp][] = [
  ['echo before; while :; do :; done', 1, /before.*timed out/s],
  ['yes', 1, /truncated.*timed out/s],
  ['a=x; while :; do a=$a$a; done', 30, /limit/],
  ['f() { f; }; f', 30, /limit/],
  ['while :; do sleep 100 & done', 3, /limit/],
];
for (const [command, timeout, ending] of runaways) {
  test(`the server answers during and after: ${command}`, async () => {
    const running = call('bash', { command, timeout });
    assert.equal(await call('bash', { command: 'echo during' }), 'during\n');
    assert.match(await running, ending);
    assert.equal(await call('bash', { command: 'echo after' }), 'after\n');
  });
}

test('computerfsd serves the same tools over HTTP', async (t) => {
  const { options, stop } = await serve(newDirectory());
  t.after(stop);
  const remote = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${options.token}` } };
  const url = new URL('/v1/workspaces/a/mcp', options.url);
  await remote.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  const { content } = await remote.callTool({ name: 'bash', arguments: { command: 'echo hi' } });
  assert.deepEqual(content, [{ type: 'text', text: 'hi\n' }]);
  await remote.close();
});

test('cancelling a call over HTTP stops its script, and no other', async (t) => {
  const { options, stop } = await serve(newDirectory());
  t.after(stop);
  const headers = { authorization: `Bearer ${options.token}` };
  const get = (path: string) => fetch(new URL(`/v1/workspaces/a/${path}`, options.url), { headers });
  async function begin(name: string, signal?: AbortSignal) {
    const remote = new Client({ name, version: '1' });
    const url = new URL('/v1/workspaces/a/mcp', options.url);
    await remote.connect(new StreamableHTTPClientTransport(url, { requestInit: { headers } }));
    t.after(() => remote.close());
    const command = `echo > ${name}; until [ -e release ]; do sleep 0.01; done; echo finished`;
    const answer = remote.callTool({ name: 'bash', arguments: { command } }, undefined, { signal });
    await eventually('it has started', async () => (await get(`stat/workspace/${name}`)).ok);
    return { remote, answer };
  }
  // Each is its client's first call, so they have the same id.
  const controller = new AbortController();
  const cancelled = await begin('cancelled', controller.signal);
  const other = await begin('other');
  controller.abort();
  await assert.rejects(cancelled.answer, /abort/i);
  await eventually('it has stopped', async () => {
    const log = (await (await get('log')).json()) as { script: string; state: string }[];
    return log.some((command) => command.script.includes('cancelled') && command.state !== 'running');
  });
  await cancelled.remote.callTool({ name: 'write', arguments: { path: 'release', content: '' } });
  assert.match(JSON.stringify(await other.answer), /finished/);
});
