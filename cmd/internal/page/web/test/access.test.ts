import assert from 'node:assert/strict';
import { button, card, tab, until } from './fixture.ts';
import { scenario } from './setup.ts';

scenario('the token leaves the address, lasts through a reload, and is asked for when missing', async (scene) => {
  const { url, server } = await scene.serve();
  const page = await scene.visit(url);
  await page.getByText('Nothing has run here yet').waitFor();
  assert.doesNotMatch(page.url(), /token/);
  await page.reload();
  await page.getByText('Nothing has run here yet').waitFor();
  assert.deepEqual(await page.context().cookies(), []);

  const stranger = await scene.visit(page.url());
  await stranger.getByText('This page needs its token').waitFor();
  await stranger.getByLabel('Token or URL').fill(url);
  await button(stranger, 'Open').click();
  await stranger.getByText('Nothing has run here yet').waitFor();

  server.kill('SIGINT');
  await stranger.getByText('The server does not answer.').waitFor();
  await until(() => server.exitCode === 0);
  assert.throws(() => scene.run('ui', '--listen', '0.0.0.0:0'), /only a loopback address/);
});

scenario('what an agent wrote stays text, with nothing hidden', async (scene) => {
  scene.exec(String.raw`printf '<script>alert(1)</script>\r\n\u202eevil\u200b\e[2J\xff 👩‍💻' > $'<img src=x onerror=alert(2)>\n\xfe.html'
    head -c 9 /dev/zero > binary; truncate -s 20M huge; printf '%03000d\n' 0 > wide; echo 'א = 1 - 2' > order # <b>bold</b>`);
  const page = await scene.open();
  const odd = card(page, '<img');
  await odd.locator('.syntax-type').first().waitFor();
  assert.equal(await odd.locator('.names').textContent(), String.raw`<img src=x onerror=alert(2)>\n\xFE.html`);
  assert.deepEqual(await odd.locator('.text').allTextContents(), [
    String.raw`<script>alert(1)</script>\r`,
    String.raw`U+202EevilU+200B\e[2J\xFF 👩‍💻no newline at the end`,
  ]);
  await card(page, 'binary').getByText('A binary file of 9 bytes.').waitFor();
  await card(page, 'huge').getByText('too large to show').waitFor();
  await card(page, 'order').locator('.text > bdi', { hasText: /^א$/ }).waitFor();
  await button(page, '1,000 more characters').click();
  await card(page, 'wide').getByText('0'.repeat(3000)).waitFor();
  assert.equal(await page.locator('main :is(img, script, b)').count(), 0);
  await assert.rejects(page.evaluate("document.body.innerHTML = '<b>'"), /TrustedHTML/);
  await until(() => scene.faults.length > 0);

  // Such a name goes to the server and into the address bar, and comes back the same.
  await button(page, /^Open <img/).click();
  await page.reload();
  scene.faults.length = 0;
  await page.getByRole('link', { name: 'Written by command 1' }).first().click();
  await button(page, /^Undo only <img/).click();
  await page.getByText('Undid the change to <img').waitFor();
  assert.equal(scene.exec('ls'), 'binary\nhuge\norder\nwide\n');
});

scenario('the keyboard is enough', async (scene) => {
  scene.exec('mkdir d; echo one > d/f');
  scene.exec('echo two > g');
  const page = await scene.open();
  const isFocused = (selector: string) => page.locator(`${selector}:focus`).waitFor();
  await page.getByRole('heading', { name: 'Command 2' }).waitFor();
  await page.keyboard.press('j');
  await page.getByRole('heading', { name: 'Command 1' }).waitFor();
  await page.keyboard.press('k');
  await page.getByRole('heading', { name: 'Command 2' }).waitFor();
  await page.keyboard.press('Enter');
  await isFocused('.detail');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await page.getByText('Undid command 2.').waitFor();
  await page.keyboard.press('/');
  await isFocused('[type=search]');
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('2');
  await page.getByRole('treeitem', { name: 'd', exact: true }).waitFor();
  await page.keyboard.press('j');
  await page.getByRole('treeitem', { name: 'd', exact: true, selected: true }).waitFor();
  await page.keyboard.press('ArrowRight');
  await page.getByRole('treeitem', { name: 'f', exact: true }).waitFor();
  await page.keyboard.press('ArrowDown');
  await page.getByRole('heading', { name: /^d\/ ?f$/ }).waitFor();
  await page.keyboard.press('?');
  await page.getByRole('dialog', { name: 'Keys' }).waitFor();
});

scenario('a phone shows one pane at a time, in either theme', async (scene) => {
  scene.exec('printf %0300d 0 > "$(printf %0200d 0)"');
  const page = await scene.open({ viewport: { width: 360, height: 700 }, hasTouch: true, colorScheme: 'dark' });
  await page.getByRole('option', { name: /printf/ }).tap();
  await page.locator('.line.added').waitFor();
  assert.equal(await page.getByRole('listbox').isVisible(), false);
  const overflows = (element: Element) => element.scrollWidth > element.clientWidth;
  assert.equal(await page.locator('html').evaluate(overflows), false);
  assert.equal(await page.locator('.detail').evaluate(overflows), false);
  await button(page, 'Timeline').tap();
  await page.getByRole('listbox').waitFor();

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await background(), 'rgb(20, 22, 27)');
  await button(page, 'Switch between light and dark').tap();
  await page.reload();
  assert.equal(await background(), 'rgb(255, 255, 255)');
});

scenario('on the server, a reader only looks, and a writer stops a job', async (scene) => {
  const { workspace, post } = await scene.startServer();
  const open = async (access: string) =>
    scene.visit(`${workspace}/ui/#token=${(await post('/tokens', { access })).token}`);
  await post('/jobs', { script: 'echo port $((3000 + 1)) | tee log; sleep 600' });

  const reader = await open('read');
  await reader.getByRole('region', { name: 'Output' }).getByText('port 3001').waitFor();
  await reader.getByText('Read-only').waitFor();
  assert.equal(await button(reader, 'Stop').count(), 0);

  const writer = await open('write');
  await button(writer, 'Stop').click();
  await button(writer, 'Undo').waitFor();
  assert.equal(await tab(writer, 'Export').count(), 0);
  await reader.getByText('Stopped, exit 137').waitFor();
  assert.equal(await button(reader, /^Undo/).count(), 0);
});
