import assert from 'node:assert/strict';
import { text } from 'node:stream/consumers';
import { bashToolSandbox, computerfsSandbox } from '@computerfs/ai-sdk';
import { generateText, stepCountIs, tool } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { createBashTool } from 'bash-tool';
import { z } from 'zod';
import { assertEachMatches, assertRanOn, eventually, onEachBackend, untilIdle } from '../../testing/fixture.ts';
import { type Step, scriptedAnswers } from '../../testing/scripted-model.ts';

type Settings = Pick<Parameters<typeof generateText>[0], 'tools' | 'experimental_sandbox'>;

async function converse(settings: Settings, steps: Step[]) {
  const model = new MockLanguageModelV4({ doGenerate: scriptedAnswers(steps) });
  const result = await generateText({ ...settings, model, prompt: 'Go on.', stopWhen: stepCountIs(steps.length + 1) });
  assertEachMatches(
    JSON.parse(result.text),
    steps.map(([, , expected]) => expected),
  );
}

const shell = tool({
  inputSchema: z.object({ command: z.string() }),
  execute: async ({ command }, { experimental_sandbox: sandbox, abortSignal }) =>
    sandbox?.run({ command, abortSignal }),
});

onEachBackend('an agent finds its files after a restart', async (setting) => {
  const { workspace, restart } = setting;
  const own = { tools: { shell }, experimental_sandbox: computerfsSandbox(workspace) };
  const { tools } = await createBashTool({ sandbox: bashToolSandbox(workspace), files: { 'seed #1.txt': 'seed\n' } });
  await converse(own, [
    ['shell', { command: 'mkdir src; cd src; seq 3 > numbers; pwd' }, /"stdout":"\/workspace\/src\\n"/],
    ['shell', { command: 'pwd; echo oops >&2; exit 3' }, /"exitCode":3,"stdout":"\/workspace\\n","stderr":"oops\\n"/],
  ]);
  await converse({ tools }, [
    ['writeFile', { path: 'notes/50% é.md', content: 'noted' }, /"success":true/],
    ['bash', { command: 'cat seed* notes/*' }, /"stdout":"seed\\nnoted"/],
    ['readFile', { path: 'absent' }, /No such file/],
  ]);
  await restart();
  await converse(own, [['shell', { command: 'tac src/numbers' }, /3\\n2\\n1/]]);
  await converse({ tools }, [['readFile', { path: 'notes/50% é.md' }, /noted/]]);
  await assertRanOn(setting, 'tac src/numbers');
});

onEachBackend("a session keeps the SDK's contract", async ({ workspace }, t) => {
  const sandbox = computerfsSandbox(workspace, { env: { A: 'default', B: 'default' } });
  assert.throws(() => computerfsSandbox(workspace, { cwd: '/tmp' } as never), /no option cwd/);

  await t.test('for files', async () => {
    for (const read of [
      sandbox.readFile,
      sandbox.readBinaryFile,
      sandbox.readTextFile,
      sandbox.stat,
      sandbox.listDirectory,
    ]) {
      assert.equal(await read({ path: 'absent' }), null);
    }
    await sandbox.writeFile({ path: 'd/lines', content: new Blob(['one\r\ntwo\r\nthree\r\n']).stream() });
    assert.equal(await sandbox.readTextFile({ path: 'd/lines' }), 'one\r\ntwo\r\nthree\r\n');
    assert.equal(await sandbox.readTextFile({ path: 'd/lines', startLine: 2, endLine: 2 }), 'two');
    assert.equal(await sandbox.readTextFile({ path: 'd/lines', startLine: 3, endLine: 9 }), 'three\r\n');
    assert.equal(
      await new Response(await sandbox.readFile({ path: '/workspace/d/lines' })).text(),
      'one\r\ntwo\r\nthree\r\n',
    );
    await sandbox.writeTextFile({ path: 'latin', content: 'é', encoding: 'latin1' });
    assert.deepEqual(await sandbox.readBinaryFile({ path: 'latin' }), Uint8Array.of(0xe9));
    assert.equal(await sandbox.readTextFile({ path: 'latin', encoding: 'latin1' }), 'é');
    await assert.rejects(async () => sandbox.writeTextFile({ path: 'x', content: '', encoding: 'koi8-r' }), /koi8-r/);
    await assert.rejects(async () => sandbox.writeBinaryFile({ path: 'd', content: Uint8Array.of() }), {
      code: 'EISDIR',
    });

    await sandbox.run({ command: 'mkdir empty; ln -s ../empty link', workingDirectory: 'd' });
    await sandbox.run({ command: 'mkdir empty' });
    assert.equal((await sandbox.stat({ path: 'd/link' }))?.type, 'directory');
    assert.equal(await sandbox.stat({ path: 'latin/below' }), null);
    const listed = await sandbox.listDirectory({ path: 'd' });
    assert.deepEqual(
      listed?.map(({ name, type }) => `${name} ${type}`),
      ['empty directory', 'lines file', 'link symlink'],
    );
    await assert.rejects(async () => sandbox.listDirectory({ path: 'latin' }), { code: 'ENOTDIR' });
    await assert.rejects(async () => sandbox.deleteFile({ path: 'empty' }), { code: 'EISDIR' });
    assert.equal(await sandbox.deleteFile({ path: 'd/link' }), true);
    assert.equal(await sandbox.deleteFile({ path: 'd/link' }), false);
    assert.equal(await workspace.exists('empty'), true);
  });

  await t.test('for run', async () => {
    assert.equal((await sandbox.run({ command: 'echo $A $B', env: { B: 'own' } })).stdout, 'default own\n');
    const cut = await sandbox.run({ command: 'printf é😀abc; printf no >&2; exit 2', maxOutputLength: 2 });
    assert.deepEqual(cut, { exitCode: 2, stdout: 'é', stderr: 'no', stdoutLength: 6, stderrLength: 2 });
    await assert.rejects(async () => sandbox.run({ command: 'true', maxOutputLength: 0 }), RangeError);
  });

  await t.test('for spawn', async () => {
    const closed = await sandbox.spawn({ command: 'cat; echo out; echo err >&2; exit 5' });
    assert.equal('stdin' in closed, false);
    assert.deepEqual(await closed.wait(), { exitCode: 5 });
    assert.deepEqual([await text(closed.stdout), await text(closed.stderr)], ['out\n', 'err\n']);
    await closed.kill();

    const fed = await sandbox.spawn({ command: 'wc -c', stdin: true });
    await fed.stderr.cancel();
    await new Blob([new Uint8Array(2_500_000)]).stream().pipeTo(fed.stdin);
    assert.equal(await text(fed.stdout), '2500000\n');

    const killed = await sandbox.spawn({ command: 'sleep 1000' });
    await killed.kill();
    assert.deepEqual(await killed.wait(), { exitCode: 137 });

    const controller = new AbortController();
    const aborted = await sandbox.spawn({ command: 'touch started; sleep 1000', abortSignal: controller.signal });
    await eventually('it has started', () => workspace.exists('started'));
    controller.abort(new Error('my reason'));
    await assert.rejects(async () => aborted.wait(), /my reason/);
    await untilIdle(workspace);
  });
});
