import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Computerfs } from '@computerfs/client';
import { ComputerfsFilesystem, ComputerfsSandbox } from '@computerfs/mastra';
import { Agent } from '@mastra/core/agent';
import { LocalFilesystem, Workspace, type WorkspaceFilesystem } from '@mastra/core/workspace';
import { MockLanguageModelV3 } from 'ai/test';
import {
  assertEachMatches,
  assertRanOn,
  eventually,
  needsLinux,
  newDirectory,
  onEachBackend,
  untilIdle,
} from '../../testing/fixture.ts';
import { type Step, scriptedAnswers } from '../../testing/scripted-model.ts';

async function converse(workspace: Workspace, steps: Step[]) {
  const named = steps.map(([tool, ...rest]): Step => [`mastra_workspace_${tool}`, ...rest]);
  const model = new MockLanguageModelV3({ doGenerate: scriptedAnswers(named) });
  const agent = new Agent({ id: 'coder', name: 'Coder', instructions: 'Work in the workspace.', model, workspace });
  const { text } = await agent.generate('Go on.', { maxSteps: steps.length + 1 });
  assertEachMatches(
    JSON.parse(text),
    steps.map(([, , expected]) => expected),
  );
}

onEachBackend("an agent uses Mastra's tools, and finds its files after a restart", async (setting) => {
  const filesystem = new ComputerfsFilesystem(setting.workspace);
  const workspace = new Workspace({ filesystem, sandbox: new ComputerfsSandbox(setting.workspace) });
  const path = 'src/a #1.ts';
  await converse(workspace, [
    ['list_files', { path: '.' }, /0 files/],
    ['execute_command', { command: 'read; echo background', background: true }, /PID: 2\b/],
    ['get_process_output', { pid: '2', wait: true }, /background/],
    ['write_file', { path, content: 'const greeting = "helo";\n' }, /Wrote/],
    ['read_file', { path }, /helo/],
    ['edit_file', { path, old_string: 'helo', new_string: 'héllo' }, /Replaced 1/],
    ['grep', { pattern: 'h.llo' }, /src\/a #1\.ts:1:/],
    ['mkdir', { path: 'out/deep' }, /Created/],
    ['execute_command', { command: 'seq 3 | tee numbers; pwd', cwd: 'out' }, /3\\n\/workspace\/out/],
    ['execute_command', { command: 'echo oops >&2; exit 3' }, /oops.*Exit code: 3/],
    ['list_files', { path: '.' }, /deep.*numbers.*a #1\.ts/],
    ['delete', { path: 'out/deep' }, /Deleted/],
    ['read_file', { path: 'absent' }, /not found/],
  ]);
  await setting.restart();
  await converse(workspace, [
    ['read_file', { path }, /héllo/],
    ['file_stat', { path: 'out/numbers' }, /6 bytes/],
    ['execute_command', { command: 'tac out/numbers' }, /3\\n2\\n1/],
  ]);
  await assertRanOn(setting, 'tac out/numbers');
  await workspace.destroy();
  assert.equal(await setting.workspace.exists(path), true);
});

const long = new Date(1000);
const fileSteps: ((files: WorkspaceFilesystem) => Promise<unknown>)[] = [
  (files) => files.writeFile('d/e/a.txt', 'one'),
  (files) => files.writeFile('d/e/a.txt', 'two', { overwrite: false }),
  (files) => files.writeFile('d/e/a.txt', 'two', { expectedMtime: long }),
  async (files) => files.writeFile('d/e/a.txt', 'three', { expectedMtime: (await files.stat('d/e/a.txt')).modifiedAt }),
  (files) => files.writeFile('absent/a', '', { recursive: false }),
  (files) => files.appendFile("new/it's $x", Uint8Array.of(0, 255)),
  (files) => files.appendFile("new/it's $x", 'é'),
  (files) => files.readFile("new/it's $x"),
  (files) => files.readFile('d/e/a.txt', { encoding: 'hex' }),
  (files) => files.readFile('d'),
  (files) => files.readFile('absent'),
  (files) => files.copyFile('d/e/a.txt', 'copies/-b.md'),
  (files) => files.copyFile('d/e/a.txt', 'copies/-b.md', { overwrite: false }),
  (files) => files.copyFile('absent', 'b'),
  (files) => files.copyFile('d', 'copies'),
  (files) => files.copyFile('d', 'copies', { recursive: true }),
  (files) => files.moveFile('copies/-b.md', 'moved/c.md'),
  (files) => files.moveFile('moved/c.md', 'd/e/a.txt', { overwrite: false }),
  (files) => files.moveFile('absent', 'b'),
  (files) => files.mkdir('d'),
  (files) => files.mkdir('x/y'),
  (files) => files.mkdir('p/q', { recursive: false }),
  (files) => files.mkdir('moved/c.md'),
  (files) => files.readdir('.', { recursive: true }),
  (files) => files.readdir('.', { recursive: true, maxDepth: 1 }),
  (files) => files.readdir('.', { recursive: true, extension: ['md'] }),
  (files) => files.readdir('absent'),
  (files) => files.readdir('moved/c.md'),
  (files) => files.deleteFile('x/y'),
  (files) => files.deleteFile('absent'),
  (files) => files.deleteFile('absent', { force: true }),
  (files) => files.rmdir('d'),
  (files) => files.rmdir('moved/c.md'),
  (files) => files.rmdir('absent'),
  (files) => files.rmdir('absent', { force: true }),
  (files) => files.rmdir('d', { recursive: true }),
  (files) => files.exists('d'),
  (files) => files.stat('absent'),
  (files) => files.stat('moved/c.md').then(({ name, type, size, mimeType }) => ({ name, type, size, mimeType })),
];

test("the filesystem answers as Mastra's own does", async (t) => {
  const computerfs = new Computerfs({ dir: newDirectory() });
  t.after(() => computerfs.close());
  const ours = new ComputerfsFilesystem(computerfs.workspace('files'));
  assert.throws(() => new ComputerfsFilesystem(computerfs.workspace('files'), { readOnly: true } as never), /readOnly/);
  const theirs = new LocalFilesystem({ basePath: newDirectory() });
  const sorted = (value: unknown) =>
    Array.isArray(value) ? value.map(({ name, type, size }) => `${name} ${type} ${size}`).sort() : value;
  for (const step of fileSteps) {
    const outcome = (files: WorkspaceFilesystem) => step(files).then(sorted, (error) => error.name);
    assert.deepEqual(await outcome(ours), await outcome(theirs), String(step));
  }
  await computerfs.workspace('files').exec('ln -s .. x/up; ln -s nowhere x/dangling; rmdir x/y');
  assert.deepEqual(await ours.readdir('x', { recursive: true }), [
    { name: 'dangling', type: 'file', size: 7, isSymlink: true },
    { name: 'up', type: 'directory', isSymlink: true },
  ]);
});

onEachBackend("the sandbox keeps Mastra's contract", async ({ workspace, restart }) => {
  const sandbox = new ComputerfsSandbox(workspace, { env: { A: 'default' }, workingDirectory: '/tmp' });
  let streamed = '';
  const onStdout = (text: string) => {
    streamed += text;
  };
  const echoed = await sandbox.executeCommand('echo $PWD $A $B', ['$A *'], {
    env: { B: 'own' },
    onStdout,
    maxRetainedBytes: 5,
  });
  assert.deepEqual([streamed, echoed.stdout, echoed.stdoutDroppedBytes], ['/tmp default own $A *\n', '$A *\n', 17]);
  assert.equal((await sandbox.executeCommand('sleep 1000', [], { timeout: 50 })).timedOut, true);
  assert.equal((await sandbox.executeCommand('exit 124')).timedOut, false);
  const controller = new AbortController();
  const options = { abortSignal: controller.signal, onStdout: () => controller.abort() };
  const aborted = await sandbox.executeCommand('echo; sleep 1000', [], options);
  assert.deepEqual([aborted.killed, aborted.success], [true, false]);

  const fed = await sandbox.processes.spawn('cat; echo done >&2');
  await fed.sendStdin('fed');
  await fed.closeStdin();
  const { stdout, stderr, exitCode } = await fed.wait();
  assert.deepEqual([stdout, stderr, exitCode], ['fed', 'done\n', 0]);
  const killed = await sandbox.processes.spawn('sleep 1000');
  assert.deepEqual(
    (await sandbox.processes.list()).map(({ running }) => running),
    [false, true],
  );
  assert.equal(await sandbox.processes.kill(killed.pid), true);
  assert.equal((await killed.wait()).killed, true);

  const unheard = await sandbox.processes.spawn('read; echo; sleep 1000', {
    onStdout: () => assert.fail('the listener broke'),
  });
  await unheard.sendStdin('\n');
  assert.equal((await unheard.wait()).exitCode, -1);
  await untilIdle(workspace);

  const lost = await sandbox.processes.spawn('echo up; sleep 1000');
  await eventually('it is up', () => lost.stdout === 'up\n');
  await restart();
  assert.match((await lost.wait()).stderr, /lost job/);

  await sandbox.processes.spawn('sleep 1000');
  await sandbox.executeCommand('sleep 1000 &');
  const waited = sandbox.executeCommand('touch /workspace/started; sleep 1000', [], { timeout: 1_000_000 });
  await eventually('it has started', () => workspace.exists('started'));
  await sandbox.destroy();
  await untilIdle(workspace);
  assert.equal((await waited).killed, true);
});

test("a port's URL is a preview", needsLinux, async (t) => {
  const computerfs = new Computerfs({
    dir: newDirectory(),
    backend: 'linux',
    args: ['--preview-listen', '127.0.0.1:0'],
  });
  t.after(() => computerfs.close());
  const sandbox = new ComputerfsSandbox(computerfs.workspace('web'));
  await sandbox.start();
  assert.match((await sandbox.networking.getPortUrl(3000)) ?? '', /^http:\/\/3000-.*computerfs-preview=/);
});
