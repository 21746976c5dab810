import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { test } from 'node:test';
import { Computerfs } from '@computerfs/client';
import { eventually, needsLinux, newDirectory, onEachBackend, untilIdle } from '../../testing/fixture.ts';

const text = (bytes: Uint8Array) => Buffer.from(bytes).toString();
const waitForGo = 'until [ -e go ]; do sleep 0.01; done';

onEachBackend('scripts and jobs stream, stop and outlast a restart', async ({ workspace, restart }, t) => {
  await t.test('output comes while the script runs', async () => {
    const seen = [];
    for await (const event of workspace.execStream(`printf one; ${waitForGo}; rm go; printf two >&2; exit 3`)) {
      seen.push(event.type === 'result' ? event.result.exitCode : `${event.type} ${text(event.bytes)}`);
      if (seen.length === 1) await workspace.writeFile('go', '');
    }
    assert.deepEqual(seen, ['stdout one', 'stderr two', 3]);
  });

  await t.test('leaving the loop, or aborting, stops the script', async () => {
    for await (const _ of workspace.execStream('echo started; sleep 1000')) break;
    const controller = new AbortController();
    const running = workspace.exec('touch started; sleep 1000', { signal: controller.signal });
    await eventually('it has started', () => workspace.exists('started'));
    controller.abort(new Error('my reason'));
    await assert.rejects(running, { message: 'my reason' });
    await assert.rejects(workspace.exec('touch never', { signal: controller.signal }), { message: 'my reason' });
    await untilIdle(workspace);
    assert.equal(await workspace.exists('never'), false);
  });

  await t.test('a job is followed to its end', async () => {
    const id = await workspace.startJob('printf ready; cat >&2; exit 4');
    const seen = [];
    for await (const { type, bytes, next } of workspace.followJob(id)) {
      seen.push(`${type} ${text(bytes)} ${next}`);
      if (seen.length === 1) await workspace.feedJob(id, 'fed', { close: true });
    }
    assert.deepEqual(seen, ['stdout ready 5', 'stderr fed 8']);
    assert.equal((await workspace.job(id)).exitCode, 4);
  });

  await t.test('a follower that falls behind is told what it missed', async () => {
    const size = 30_000_000;
    const id = await workspace.startJob(`echo; cat > /dev/null; head -c ${size} /dev/zero`);
    let counted = 0;
    let missed = 0;
    for await (const { bytes, dropped, next } of workspace.followJob(id)) {
      if (counted === 0) {
        await workspace.feedJob(id, '', { close: true });
        await untilIdle(workspace);
      }
      counted += dropped + bytes.length;
      missed += dropped;
      assert.equal(next, counted);
    }
    assert.equal(counted, size + 1);
    assert.ok(missed > 0);
  });

  await t.test('a call that a crash cuts off may have run', async () => {
    const plain = workspace.exec('touch plain; sleep 1000');
    const streamed = Array.fromAsync(workspace.execStream('echo; touch streamed; sleep 1000'));
    const outcomes = [plain, streamed].map((call) => assert.rejects(call, { name: 'ConnectionError', ran: 'unknown' }));
    await eventually('both run', async () => (await workspace.exists('plain')) && workspace.exists('streamed'));
    await workspace.writeFile('kept', 'yes');
    await restart();
    await Promise.all(outcomes);
    assert.equal((await workspace.exec('cat kept')).stdout, 'yes');
  });
});

test('fetch reaches a server in the machine', needsLinux, async (t) => {
  const args = ['--ro-bind', `${dirname(dirname(process.execPath))}:/opt/node`];
  const computerfs = new Computerfs({ dir: newDirectory(), backend: 'linux', args });
  t.after(() => computerfs.close());
  const workspace = computerfs.workspace('web');
  await workspace.writeFile(
    'echo.cjs',
    `require('http').createServer(async (request, response) => {
      response.statusCode = Number(request.headers.status ?? 200);
      response.end([request.method, request.url, await require('stream/consumers').text(request)].join(' '));
    }).listen(3000, () => console.log('ready'));`,
  );
  for await (const _ of workspace.followJob(await workspace.startJob('/opt/node/bin/node echo.cjs'))) break;

  const patched = await workspace.fetch(3000, '/a b/../../../c%2F?d=é', { method: 'DELETE', body: 'sent' });
  assert.equal(await patched.text(), 'DELETE /c%2F?d=%C3%A9 sent');
  for (const status of [204, 404, 429]) {
    assert.equal((await workspace.fetch(3000, '/', { headers: { status: `${status}` } })).status, status);
  }
  await assert.rejects(workspace.fetch(3001), { name: 'ComputerfsError', status: 502 });
});
