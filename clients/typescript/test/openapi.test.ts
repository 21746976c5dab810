// Holds the client to the server's own description of itself.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { Computerfs } from '@computerfs/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { clientsRoot, newDirectory, run, serve } from '../../testing/fixture.ts';

interface Schema {
  $ref?: string;
  type?: string | string[];
  enum?: string[];
  items?: Schema;
  required?: string[];
  properties?: Record<string, Schema>;
}

interface Operation {
  parameters?: { $ref?: string; name: string; in: string }[];
  requestBody?: { content: Record<string, { schema?: Schema }> };
}

const server = await serve(newDirectory(), '127.0.0.1:0', ['--allow-host', 'example.com']);
after(server.stop);
const { paths, components } = (await new Computerfs(server.options).openapi()) as {
  paths: Record<string, Record<string, Operation>>;
  components: Record<string, Record<string, Schema>>;
};

function resolve<T extends { $ref?: string }>(value: T): T {
  const [, , kind = '', name = ''] = value.$ref?.split('/') ?? [];
  return (components[kind]?.[name] as T | undefined) ?? value;
}

/** Lists each route alone, and with each of its parameters and fields. */
function describedUses(): string[] {
  // The review page's files and calls are for that page alone.
  const forClients = Object.entries(paths).filter(([path]) => !/\/ui\/./.test(path));
  return forClients.flatMap(([path, operations]) =>
    Object.entries(operations).flatMap(([method, { parameters = [], requestBody }]) => {
      const query = parameters.map(resolve).filter((parameter) => parameter.in === 'query');
      const fields = resolve(requestBody?.content['application/json']?.schema ?? {}).properties ?? {};
      const names = ['', ...query.map(({ name }) => name), ...Object.keys(fields)];
      return names.map((name) => `${method.toUpperCase()} ${path} ${name}`);
    }),
  );
}

function templateOf(pathname: string): string | undefined {
  const pattern = (path: string) => path.replace('{path}', '.*').replaceAll(/\{\w+\}/g, '[^/]+');
  return Object.keys(paths).find((path) => new RegExp(`^${pattern(path)}$`).test(pathname));
}

/** Calls every method with every option, and checks each answer. */
async function useEverything(computerfs: Computerfs) {
  await computerfs.health();
  assert.equal((await computerfs.openapi()).openapi, '3.1.0');
  const template = await computerfs.createWorkspace('template');
  const options = {
    cwd: '/tmp',
    env: { A: 'a' },
    stdin: 'in',
    timeoutMs: 60_000,
    session: 's',
    backend: 'shell',
  } as const;
  assert.equal((await template.exec('echo $PWD $A $(cat)', options)).stdout, '/tmp a in\n');
  assert.equal((await Array.fromAsync(template.execStream('echo', options))).length, 2);

  const id = await template.startJob('cat', options);
  assert.equal((await Array.fromAsync(template.followJob(id))).at(-1)?.next, 2);
  assert.equal((await template.jobOutput(id, { from: 1 })).bytes.length, 1);
  await assert.rejects(template.feedJob(id, 'late', { close: true }), { status: 409 });
  assert.deepEqual([(await template.job(id)).exitCode, (await template.killJob(id)).exitCode], [0, 0]);
  assert.equal((await template.jobs()).length, 1);
  // Only the Linux backend has ports, and it has a test of its own.
  await assert.rejects(template.preview(80, { expiresIn: 60 }), /preview-listen/);
  await assert.rejects(template.fetch(80), /linux/);

  const { url, headers } = await template.mcp({ session: 's' });
  const mcp = new Client({ name: 'test', version: '1' });
  await mcp.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  assert.deepEqual((await mcp.callTool({ name: 'bash', arguments: { command: 'pwd' } })).content, [
    { type: 'text', text: '/tmp\n' },
  ]);
  await mcp.close();

  assert.equal((await template.mkdir('d/e', { recursive: true })).path, '/workspace/d/e');
  const written = await template.writeFile('d/f', 'one\n');
  assert.equal((await template.stat('d/f', { nofollow: true })).size, 4);
  assert.equal((await template.readdir('d')).length, 2);
  assert.deepEqual(
    (await template.blame('d/f')).lines.map((line) => line.id),
    [written.id],
  );
  assert.equal((await template.log({ limit: 1 }))[0]?.id, written.id);
  const diffOptions = { paths: ['d/f', 'd/e'], stat: true, root: '/workspace/d' };
  assert.match(await template.diff({ ...diffOptions, id: written.id }), /^ f +\| 1 \+/);

  await template.createSnapshot('first');
  const removed = await template.rm('d', { recursive: true });
  await template.createSnapshot('second');
  assert.match(await template.snapshotDiff('first', { ...diffOptions, to: 'second' }), /^ f +\| 1 -/);
  assert.equal((await template.undo({ id: removed.id, force: true, paths: ['d/f'] })).partial, true);
  await template.restoreSnapshot('second');
  await template.deleteSnapshot('second');
  assert.deepEqual(
    (await template.snapshots()).map(({ name }) => name),
    ['first'],
  );

  const copy = await computerfs.createWorkspace('user-1', {
    from: 'template',
    snapshot: 'first',
    quota: '5MB',
    hosts: [],
    secrets: [],
  });
  const { quotaBytes, hosts } = await copy.info();
  assert.deepEqual([quotaBytes, hosts], [5_000_000, []]);
  await copy.setGrants({ hosts: null, secrets: null });
  assert.match((await copy.info()).hosts.join(), /example\.com/);
  await assert.rejects(computerfs.createWorkspace('user-1'), { status: 409 });
  const archive = await copy.readArchive('d');
  assert.equal(archive.leftOut, 0);
  assert.equal(
    (await computerfs.workspace('user-2').writeArchive('un packed', archive.tar)).path,
    '/workspace/un packed',
  );
  assert.equal(await computerfs.workspace('user-2').readFile('un packed/f'), 'one\n');

  const { token } = await copy.createToken({ access: 'read', expiresIn: 600 });
  const reader = new Computerfs({ ...(await computerfs.address()), token });
  assert.equal(await reader.workspace('user-1').readFile('d/f'), 'one\n');
  await assert.rejects(reader.workspace('user-1').exec('true'), { status: 403 });
  const review = await copy.reviewUrl(token);
  assert.equal(new URL(review).hash, `#token=${token}`);
  assert.match(await (await fetch(review)).text(), /<!doctype html>/i);
  await copy.revokeTokens();
  await assert.rejects(reader.workspace('user-1').exists('d/f'), { status: 401 });

  const names = () => Array.fromAsync(computerfs.workspaces({ prefix: 'user-', limit: 1 }), ({ name }) => name);
  assert.deepEqual(await names(), ['user-1', 'user-2']);
  await computerfs.deleteWorkspace('user-1');
  assert.deepEqual(await names(), ['user-2']);
  assert.match(await computerfs.metrics(), /^# TYPE computerfs/m);
}

test('the client reaches every route, with every parameter and field', async (t) => {
  const used = new Set<string>();
  const recorder = createServer(async (request, response) => {
    const { method, headers } = request;
    const url = new URL(request.url ?? '', server.options.url);
    const body = Buffer.concat(await request.toArray());
    const fields = headers['content-type'] === 'application/json' ? JSON.parse(body.toString()) : {};
    for (const name of ['', ...url.searchParams.keys(), ...Object.keys(fields)]) {
      used.add(`${method} ${templateOf(url.pathname)} ${name}`);
    }
    forward(url, { method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers)),
    ).end(body);
  }).listen(0, '127.0.0.1');
  await once(recorder, 'listening');
  t.after(() => recorder.close().closeAllConnections());
  const url = `http://127.0.0.1:${(recorder.address() as AddressInfo).port}`;
  await useEverything(new Computerfs({ ...server.options, url }));
  assert.deepEqual(
    describedUses().filter((use) => !used.has(use)),
    [],
  );
});

/** The client's name for each schema of an answer. */
const answers: Record<string, string> = {
  Blame: 'Blame',
  Change: 'Change',
  Command: 'Command',
  Edit: 'Edit',
  File: 'FileInfo',
  Job: 'Job',
  Note: 'Note',
  Preview: 'Preview',
  Result: 'ExecResult',
  Snapshot: 'Snapshot',
  Token: 'Token',
  Workspace: 'WorkspaceInfo',
  WorkspacePage: 'WorkspacePage',
};

function typeOf(given: Schema): string {
  const { type, items = {}, required = [], properties = {}, enum: choices } = resolve(given);
  if (choices) return choices.map((choice) => `'${choice}'`).join(' | ');
  if (Array.isArray(type)) return type.map((one) => typeOf({ type: one, items })).join(' | ');
  if (type === 'array') return `(${typeOf(items)})[]`;
  if (type !== 'object') return type === 'integer' ? 'number' : `${type}`;
  const fields = Object.entries(properties).map(
    ([name, field]) => `${name}${required.includes(name) ? '' : '?'}: ${typeOf(field)}`,
  );
  return `{ ${fields.join('; ')} }`;
}

test("the types of the answers are the server's schemas", async () => {
  const lines = [
    `import type * as client from ${JSON.stringify(join(clientsRoot, 'typescript/dist/types.js'))};`,
    'type Same<A, B> = [A, keyof A] extends [B, keyof B] ? ([B, keyof B] extends [A, keyof A] ? true : false) : false;',
    ...Object.entries(answers).map(
      ([schema, name]) =>
        `export const ${name}: Same<client.${name}, ${typeOf({ $ref: `#/components/schemas/${schema}` })}> = true;`,
    ),
  ];
  const cwd = newDirectory();
  writeFileSync(join(cwd, 'check.mts'), lines.join('\n'));
  const flags = ['--noEmit', '--strict', '--pretty', '--skipLibCheck', '--module', 'nodenext', 'check.mts'];
  await run(join(clientsRoot, 'node_modules/.bin/tsc'), flags, { cwd }).catch((error) => assert.fail(error.stdout));
});
