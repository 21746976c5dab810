import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { Computerfs } from '@computerfs/client';
import { ComputerfsSandboxClient, computerfsEditor, computerfsShell } from '@computerfs/openai-agents';
import { Agent, applyPatchTool, RunState, run, shellTool, tool } from '@openai/agents';
import { Manifest, SandboxAgent } from '@openai/agents/sandbox';
import { assistantMessage, functionCall, modelResponse, ScriptedModel } from '@openai/agents/testing';
import { z } from 'zod';
import {
  assertEachMatches,
  assertRanOn,
  needsLinux,
  newDirectory,
  onEachBackend,
  untilIdle,
} from '../../testing/fixture.ts';

type Step = [call: object, result: RegExp];

const call = (name: string, input: Record<string, unknown>) => functionCall(name, input, { callId: '' });
const exec = (cmd: string, rest = {}) => call('exec_command', { cmd, yield_time_ms: 60_000, ...rest });
const patch = (operation: object) => ({ type: 'apply_patch_call', status: 'completed', operation });
const shell = (action: object) => ({ type: 'shell_call', status: 'completed', action });

function scriptedModel(steps: Step[]) {
  const calls = steps.map(([item], index) => ({ ...item, callId: `call${index}` }));
  return new ScriptedModel([...calls, assistantMessage('Done.')].map((item) => modelResponse([item])));
}

/** Checks the results that the model was shown. */
function assertShown(model: ScriptedModel, steps: Step[]) {
  const items = model.calls.at(-1)?.request.input as { type?: string }[];
  const results = items.filter(({ type }) => /_(result|output)$/.test(type ?? '')).map((item) => JSON.stringify(item));
  assertEachMatches(
    results,
    steps.map(([, expected]) => expected),
  );
}

const pixel = Buffer.from('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7', 'base64');

onEachBackend('a SandboxAgent finds its work after a restart, and the manifest does not undo it', async (setting) => {
  const defaultManifest = new Manifest({
    entries: {
      'TASK.md': { type: 'file', content: 'helo\n' },
      tools: { type: 'dir', children: { greet: { type: 'file', content: 'echo $GREETING', permissions: 0o750 } } },
      'pixel.gif': { type: 'file', content: pixel },
    },
    environment: { GREETING: 'from the manifest' },
  });
  async function converse(steps: Step[]) {
    const model = scriptedModel(steps);
    const sandbox = { client: new ComputerfsSandboxClient(setting.workspace) };
    await run(new SandboxAgent({ name: 'Coder', model, defaultManifest }), 'Go on.', { sandbox, maxTurns: 20 });
    assertShown(model, steps);
  }
  await converse([
    [exec('./greet; pwd; cat', { workdir: 'tools' }), /exited with code 0.*from the manifest\\n\/workspace\/tools/],
    [patch({ type: 'update_file', path: 'TASK.md', diff: '@@\n-helo\n+héllo\n' }), /"completed"/],
    [patch({ type: 'create_file', path: 'src/a #1.txt', diff: '+one\n' }), /"completed"/],
    [patch({ type: 'create_file', path: 'TASK.md', diff: '+lost\n' }), /"failed".*already exists/],
    [call('view_image', { path: 'pixel.gif' }), /image\/gif/],
    [exec('seq 10000; exit 3', { max_output_tokens: 50 }), /code 3.*tokens truncated.*10000/],
    [exec('sleep 1000', { yield_time_ms: 1 }), /running with session ID \d+/],
  ]);
  await untilIdle(setting.workspace);
  await setting.restart();
  await converse([[exec('cat TASK.md src/*'), /héllo\\none/]]);
  await assertRanOn(setting, 'cat TASK.md');
});

onEachBackend('shellTool and applyPatchTool work through a restart', async (setting) => {
  const { workspace } = setting;
  const tools = [
    shellTool({ shell: computerfsShell(workspace) }),
    applyPatchTool({ editor: computerfsEditor(workspace) }),
  ];
  async function converse(steps: Step[]) {
    const model = scriptedModel(steps);
    await run(new Agent({ name: 'Coder', model, tools }), 'Go on.');
    assertShown(model, steps);
  }
  await converse([
    [
      shell({ commands: ['echo echo one > a; chmod +x a', "printf '\\xe9\\n' > latin; touch b; mkdir bin; exit 124"] }),
      /"exitCode":0.*"exitCode":124/,
    ],
    [shell({ commands: ['sleep 1000', 'touch never'], timeoutMs: 50 }), /"timeout"/],
    [patch({ type: 'delete_file', path: 'bin' }), /"failed".*Is a directory/],
    [patch({ type: 'update_file', path: 'a', moveTo: 'b', diff: '@@\n-echo one\n+echo two\n' }), /already exists/],
    [patch({ type: 'update_file', path: 'a', moveTo: 'bin/new/a', diff: '@@\n-echo one\n+echo two\n' }), /"completed"/],
    [patch({ type: 'update_file', path: 'latin', diff: '@@\n+more\n' }), /"failed".*utf-8/],
    [patch({ type: 'delete_file', path: 'b' }), /"completed"/],
  ]);
  await setting.restart();
  await converse([[shell({ commands: ['bin/new/a; ls'] }), /"two\\nbin\\nlatin\\n"/]]);
  await assertRanOn(setting, 'bin/new/a; ls');
});

onEachBackend(
  'a run that waits for approval resumes after a restart, in its own workspace alone',
  async ({ workspace, restart }) => {
    const steps: Step[] = [
      [exec('echo before > f'), /code 0/],
      [call('publish', {}), /published/],
      [exec('cat f; echo $KEY'), /before\\nhidden/],
    ];
    const model = scriptedModel(steps);
    const publish = tool({
      name: 'publish',
      description: '',
      parameters: z.object({}),
      needsApproval: true,
      execute: () => 'published',
    });
    const defaultManifest = new Manifest({ environment: { KEY: { value: 'hidden', ephemeral: true } } });
    const agent = new SandboxAgent({ name: 'Coder', model, tools: [publish], defaultManifest });
    const sandbox = { client: new ComputerfsSandboxClient(workspace) };
    const saved = (await run(agent, 'Go on.', { sandbox })).state.toString();
    assert.doesNotMatch(saved, /hidden/);
    await restart();

    async function resume(text: string) {
      const state = await RunState.fromString(agent, text);
      for (const interruption of state.getInterruptions()) state.approve(interruption);
      await run(agent, state, { sandbox });
    }
    await assert.rejects(resume(saved.replaceAll('"workspace":"agent"', '"workspace":"other"')), /workspace other/);
    await resume(saved);
    assertShown(model, steps);
  },
);

onEachBackend('a command that goes on is fed and interrupted', async ({ workspace }) => {
  const session = await new ComputerfsSandboxClient(workspace).create();
  const start = async (cmd: string) => (await session.exec({ cmd, tty: true, yieldTimeMs: 0 })).sessionId ?? 0;
  const yieldTimeMs = 60_000;
  const fed = await start('tr a-z A-Z');
  assert.match(await session.writeStdin({ sessionId: fed, chars: 'fed\n\u0004', yieldTimeMs }), /code 0.*FED/s);
  await assert.rejects(session.writeStdin({ sessionId: fed }), { code: 'pty_session_not_found' });
  assert.match(
    await session.writeStdin({ sessionId: await start('sleep 1000'), chars: '\u0003', yieldTimeMs }),
    /code 137/,
  );
  const ended = await start('head -n 1');
  await workspace.feedJob(ended, 'last\n');
  await untilIdle(workspace);
  assert.match(await session.writeStdin({ sessionId: ended, chars: 'late\n', yieldTimeMs }), /code 0.*last/s);
  const { stdout, stderr } = await session.exec({ cmd: 'echo "$((1 + 1))"; echo err >&2', shell: 'sh', yieldTimeMs });
  assert.deepEqual([stdout, stderr], ['2\n', 'err\n']);
  assert.equal((await session.exec({ cmd: "printf 'a\\303'", yieldTimeMs: 2 ** 32 + 0.5 })).output, 'a\ufffd');
});

test('a manifest is honoured or refused', async (t) => {
  const computerfs = new Computerfs({ dir: newDirectory() });
  t.after(() => computerfs.close());
  const client = new ComputerfsSandboxClient(computerfs.workspace('manifest'));
  const outside = newDirectory();
  process.chdir(newDirectory());
  mkdirSync('project/bin', { recursive: true });
  writeFileSync('project/bin/run', 'echo ran', { mode: 0o755 });
  const session = await client.create({
    manifest: { root: '/tmp/root', entries: { copy: { type: 'local_dir', src: 'project' } } },
  });
  assert.equal((await session.exec({ cmd: 'copy/bin/run; pwd', yieldTimeMs: 60_000 })).output, 'ran\n/tmp/root\n');
  await session.applyManifest(new Manifest({ root: '/tmp/root', environment: { LATER: 'added' } }));
  assert.equal((await session.exec({ cmd: 'echo $LATER', yieldTimeMs: 60_000 })).output, 'added\n');
  assert.deepEqual(await session.listDir({ path: 'copy' }), [{ name: 'bin', path: 'copy/bin', type: 'dir' }]);
  await session.materializeEntry({ path: 'copy/bin/run', entry: { type: 'file', content: 'replaced' } });
  assert.equal(String(await session.readFile({ path: 'copy/bin/run', maxBytes: 3 })), 'rep');
  await assert.rejects(session.readFile({ path: 'absent' }), { code: 'workspace_read_not_found' });
  assert.deepEqual(
    [await session.directoryExists('copy'), await session.directoryExists('copy/bin/run')],
    [true, false],
  );

  symlinkSync(outside, 'project/link');
  const entry = (value: object) => ({ manifest: { entries: { a: value } } });
  const refusals: [args: object, message: RegExp][] = [
    [entry({ type: 'local_dir', src: outside }), /outside the current directory/],
    [entry({ type: 'local_dir', src: 'project/link' }), /outside the current directory/],
    [entry({ type: 'local_dir', src: 'project' }), /neither a file nor a directory/],
    [entry({ type: 'git_repo', repo: 'a/b' }), /git_repo/],
    [entry({ type: 'file', content: '', ephemeral: true }), /ephemeral/],
    [{ manifest: { users: [{ name: 'alice' }] } }, /users/],
    [{ snapshot: { type: 'local' } }, /snapshots/],
    [{ options: { image: 'debian' } }, /option image/],
  ];
  for (const [args, message] of refusals)
    await assert.rejects(client.create(args), { code: 'unsupported_feature', message });
  await assert.rejects(session.exec({ cmd: 'true', runAs: 'alice' }), /runAs/);
});

test('an exposed port is a preview', needsLinux, async (t) => {
  const computerfs = new Computerfs({
    dir: newDirectory(),
    backend: 'linux',
    args: ['--preview-listen', '127.0.0.1:0'],
  });
  t.after(() => computerfs.close());
  const session = await new ComputerfsSandboxClient(computerfs.workspace('web')).create();
  const { host, port, query, url } = await session.resolveExposedPort(3000);
  assert.match(host, /^3000-.*\.localhost$/);
  assert.equal(`http://${host}:${port}/?${query}`, url);
});
