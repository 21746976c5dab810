// Prints how long the page takes with 5,000 commands, 100,000 files and a diff of 50,000 lines.
import type { Page } from 'playwright-core';
import { launch, Scene, tab } from './fixture.ts';

const rounds = 5;
const browser = await launch();
const scene = new Scene(browser);
const times = new Map<string, number[]>();

async function fill() {
  for (let directory = 0; directory < 1000; directory++) {
    const names = Array.from({ length: 100 }, (_, file) => `p${directory}/f${file}.go`);
    scene.writeOnHost(Object.fromEntries(names.map((name) => [name, `package main\n\nconst name = "${name}"\n`])));
  }
  const { post } = await scene.startServer();
  scene.run('snapshot', 'create', 'empty');
  scene.run('import', 'shop', '/workspace');
  for (let count = 0; count < 4997; count++) {
    await post('/exec', { script: `echo '// step ${count}' >> p${count % 10}/f${count % 100}.go` });
  }
  scene.exec(`seq -f 'func f%.0f(n int) int { return n + 1 } // adds' 25000 > long.go`);
  scene.exec("sed -i 's/+ 1/+ 2/' long.go");
}

/** Times an action until the frame that has an element with some text, by the page's own clock. */
async function time(page: Page, name: string, action: () => Promise<unknown>, selector: string, text = '') {
  const now = () => performance.timeOrigin + performance.now();
  const started = await page.evaluate(now);
  await action();
  const ended = await page.waitForFunction(
    ([selector = '', text = '']) =>
      [...document.querySelectorAll(selector)].some((element) => element.textContent?.includes(text)) &&
      performance.timeOrigin + performance.now(),
    [selector, text],
  );
  times.set(name, [...(times.get(name) ?? []), Number(await ended.jsonValue()) - started]);
}

async function round(url: string) {
  const page = await scene.visit(url);
  const go = (hash: string) => () => page.evaluate((hash) => location.assign(hash), hash);
  await go('#timeline?id=4000')();
  await time(page, 'Load the page, with its timeline', () => page.reload(), '.command-row', '#4000');
  await time(
    page,
    'Jump to the oldest command',
    () => page.getByRole('listbox').press('End'),
    '.command-row',
    'import',
  );
  await time(
    page,
    'Search by path',
    () => page.getByRole('searchbox').first().fill('long.go'),
    '.side-facts',
    '2 comm',
  );
  await time(page, 'Open the diff of 50,000 lines', go('#timeline?id=5000'), '.line.removed');
  await time(page, 'Its colours, after that', async () => undefined, '.line.removed .syntax-keyword');
  const toEnd = () => page.locator('.detail').evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
  await time(page, 'Jump to its end', toEnd, '.line.added', 'f25000(');
  await time(page, 'Open the import of 100,000 files', go('#timeline?id=1'), '.card', 'f0.go');
  await time(page, 'Open the tree', () => tab(page, 'Files').click(), '.tree-row', 'p10');
  await time(page, 'Blame a file of 50 versions', go('#files?path=/workspace/p0/f0.go'), '.writer', 'step');
  await time(page, 'List what is not yet exported', go('#export'), '.card', 'long.go');
  await time(page, 'Compare a snapshot that lacks all the files', go('#snapshots?from=empty'), '.card', 'long.go');
  await page.close();
}

try {
  await fill();
  const { url } = await scene.serve();
  for (let count = 0; count < rounds; count++) {
    await round(url);
  }
  for (const [name, taken] of times) {
    const sorted = taken.toSorted((a, b) => a - b).map(Math.round);
    console.log(`${name}: median ${sorted[Math.floor(rounds / 2)]} ms, from ${sorted[0]} to ${sorted.at(-1)}`);
  }
} finally {
  await scene.close();
  await browser.close();
}
