// Installs the packages as each page of the manual says, and runs the page's examples as they are written.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type TestContext, test } from 'node:test';
import { install, pack } from '../testing/application.ts';
import { startFakeApi, success } from '../testing/fake-api.ts';
import { clientsRoot, needsLinux, newDirectory, offline, run, serve } from '../testing/fixture.ts';

interface Example {
  name: string;
  source: string;
  /** What it prints, if a text block follows it. */
  prints?: string;
}

/** An example of Flue's exports an agent, and leaves it to the application to start it. */
const flueStarter = `
import { init } from '@flue/runtime';
import { start } from '@flue/runtime/node';
const flue = await start({ agents: [Coder] });
const agent = init(Coder, { id: 'ticket-42' });
console.log((await agent.read(await agent.dispatch('Go on.'))).text);
await flue.stop();
`;

function readPage(text: string) {
  const blocks = [...text.matchAll(/^```(\w*)\n(.*?)^```$/gms)].map(([, language, body = '']) => ({ language, body }));
  const examples: Example[] = [];
  let commands = '';
  for (const [index, { language, body }] of blocks.entries()) {
    const latest = examples.at(-1);
    if (language === 'sh') {
      commands += body;
    } else if (language === 'ts') {
      const source = body.includes('export function Coder') ? body + flueStarter : body;
      examples.push({ name: `example-${examples.length + 1}.ts`, source });
    } else {
      assert.ok(language === 'text' && latest && blocks[index - 1]?.language === 'ts', `nothing runs this: ${body}`);
      latest.prints = body;
    }
  }
  return { commands, examples };
}

async function runExample(t: TestContext, application: string, { name, source, prints }: Example) {
  const api = await startFakeApi();
  t.after(api.close);
  // Nothing else is passed on, so an example finds no real key.
  const env: NodeJS.ProcessEnv = { PATH: process.env.PATH, HOME: newDirectory(), ...api.env };
  if (source.includes('COMPUTERFS_URL')) {
    const { options, stop } = await serve(newDirectory());
    t.after(stop);
    Object.assign(env, { COMPUTERFS_URL: options.url, COMPUTERFS_TOKEN: options.token });
  }
  const args = [...offline, join(application, name)];
  const { stdout } = await run(process.execPath, args, { cwd: newDirectory(), env, timeout: 180_000 });
  if (prints === undefined) assert.ok(api.turns() > 0 && stdout.includes(success), stdout);
  else assert.equal(stdout, prints);
}

/** One run for all pages reads each library's types once. A file's imports are still found in its own application. */
async function checkTypes(files: string[]) {
  const modules = join(clientsRoot, 'node_modules');
  const flags = ['--noEmit', '--strict', '--skipLibCheck', '--singleThreaded', '--module', 'nodenext'];
  const args = [...flags, '--types', 'node', '--typeRoots', join(modules, '@types'), ...files];
  await run(join(modules, '.bin/tsc'), args, { cwd: newDirectory() }).catch((error) => assert.fail(error.stdout));
}

await pack();
const written: string[] = [];
const manual = join(clientsRoot, '../docs');
for (const page of readdirSync(manual).filter((name) => name.endsWith('.md'))) {
  const text = readFileSync(join(manual, page), 'utf8');
  if (!text.includes('```ts\n')) continue;
  test(page, async (t) => {
    const { commands, examples } = readPage(text);
    const application = await install(commands);
    for (const { name, source } of examples) writeFileSync(join(application, name), source);
    written.push(...examples.map(({ name }) => join(application, name)));
    for (const example of examples) {
      const options = example.source.includes("'linux'") ? needsLinux : {};
      await t.test(example.name, options, (t) => runExample(t, application, example));
    }
  });
}

test('the examples have no type error', () => checkTypes(written));
