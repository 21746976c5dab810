import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { type ComputerfsOptions, computerfsSandbox, workspaceName } from '@computerfs/flue';
import { assertEachMatches, eventually, needsLinux, newDirectory, offline, run, serve } from '../../testing/fixture.ts';
import type { Plan } from './agent.ts';

const id = 'Ticket/42 für Zoë';

type Step = [...call: Plan['calls'][number], result: RegExp];

/** Runs the agent in a process of its own, which must end by itself. */
async function converse(options: ComputerfsOptions, id: string, steps: Step[]) {
  const plan: Plan = { options, id, calls: steps.map(([tool, parameters]) => [tool, parameters]) };
  const args = [...offline, join(import.meta.dirname, 'agent.ts'), JSON.stringify(plan)];
  const { stdout } = await run(process.execPath, args, { timeout: 120_000 });
  assertEachMatches(
    JSON.parse(stdout),
    steps.map(([, , expected]) => expected),
  );
}

const firstRun: Step[] = [
  ['write', { path: 'src/a #1.ts', content: 'const greeting = "helo";\n' }, /^Success/],
  ['edit', { path: 'src/a #1.ts', oldText: 'helo', newText: 'héllo' }, /^Success/],
  ['read', { path: '/workspace/src/a #1.ts' }, /const greeting = "héllo";/],
  ['bash', { command: 'seq 3 | sort -r | tee notes.txt; pwd' }, /^3\n2\n1\n\/workspace/],
  ['grep', { pattern: 'gre+ting', include: '*.ts' }, /src\/a #1\.ts:1:const greeting/],
  ['grep', { pattern: 'gre+ting', literal: true }, /^No matches/],
  ['glob', { pattern: '*.txt' }, /^\S*notes\.txt\s*$/],
  ['read', { path: 'absent' }, /^error: .*No such file/],
  ['bash', { command: 'echo oops >&2; exit 3' }, /oops.*3/s],
  ['bash', { command: 'while :; do :; done', timeout: 0.2 }, /124|timed out/],
];

const secondRun: Step[] = [
  ['read', { path: 'src/a #1.ts' }, /héllo/],
  ['bash', { command: 'cat notes.txt' }, /^3\n2\n1/],
];

test('an agent uses all six tools, and finds its files after a restart, with { dir } or { url, token }', async (t) => {
  const dir = newDirectory();
  await converse({ dir }, id, firstRun);
  await eventually('the server has ended with the agent', () => readdirSync(dir).length === 1);
  assert.deepEqual(readdirSync(dir), [`${workspaceName(id)}.db`]);
  await converse({ dir }, id, secondRun);
  await eventually('it has ended again', () => readdirSync(dir).length === 1);

  const server = await serve(dir);
  t.after(server.stop);
  await converse(server.options, id, secondRun);
  const workspace = computerfsSandbox(server.options).workspace(id);
  assert.deepEqual((await workspace.undo()).changes, [{ path: '/workspace/notes.txt', kind: 'deleted' }]);
});

test(
  "on the Linux backend, an agent runs a project's tests, and its server outlives the call",
  needsLinux,
  async () => {
    const args = ['--ro-bind', `${dirname(dirname(process.execPath))}:/opt/node`];
    const node = '/opt/node/bin/node';
    const sumTest = `import assert from 'node:assert'; import { test } from 'node:test'; import { sum } from './sum.mjs';
    test('it adds', () => assert.equal(sum(2, 3), 5));`;
    const server = `import { createServer } from 'node:http'; import { sum } from './sum.mjs';
    createServer((_, response) => response.end('sum ' + sum(4, 5))).listen(3000);`;
    const options: ComputerfsOptions = { dir: newDirectory(), backend: 'linux', args };
    await converse(options, 'native', [
      ['write', { path: 'sum.mjs', content: 'export const sum = (a, b) => a - b;\n' }, /^Success/],
      ['write', { path: 'sum.test.mjs', content: sumTest }, /^Success/],
      ['write', { path: 'server.mjs', content: server }, /^Success/],
      ['bash', { command: `${node} sum.test.mjs` }, /# fail 1/],
      ['grep', { pattern: 'a - b' }, /sum\.mjs:1:/],
      ['glob', { pattern: '*.test.mjs' }, /^\S*sum\.test\.mjs\s*$/],
      ['edit', { path: 'sum.mjs', oldText: 'a - b', newText: 'a + b' }, /^Success/],
      ['bash', { command: `${node} sum.test.mjs` }, /# pass 1\n# fail 0/],
      ['bash', { command: `${node} server.mjs & echo started` }, /^started\s*$/],
      ['bash', { command: 'until curl -s localhost:3000; do sleep 0.05; done', timeout: 30 }, /^sum 9/],
    ]);
    await eventually('the server has ended with the agent', () => readdirSync(options.dir).length === 1);
    await converse(options, 'native', [['bash', { command: `${node} sum.test.mjs` }, /# pass 1\n# fail 0/]]);
  },
);
