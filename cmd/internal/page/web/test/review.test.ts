import assert from 'node:assert/strict';
import { button, card, tab, until } from './fixture.ts';
import { scenario } from './setup.ts';

scenario('the timeline is live, keeps its choice, and is searched by text and path', async (scene) => {
  const page = await scene.open();
  await page.getByText('Nothing has run here yet').waitFor();
  scene.exec('mkdir src; echo one > src/main.go');
  await page.getByRole('heading', { name: 'Command 1' }).waitFor();
  scene.exec('false');
  scene.exec('rm -r s*');
  await page.getByRole('option', { name: /rm -r s\*.*src\/main.go deleted/ }).waitFor();
  await page.getByRole('option', { name: /Exit 1.*false.*No changes/ }).waitFor();
  assert.equal(await page.getByRole('heading', { level: 1 }).innerText(), 'Command 1');

  await page.getByRole('searchbox').fill('MAIN.go');
  await page.getByText('2 commands').waitFor();
  await page.getByRole('searchbox').fill('nowhere');
  await button(page, 'Show all commands').click();
  await page.getByText('3 commands').waitFor();
});

scenario('a diff shows syntax and changed words, and blame leads to the command', async (scene) => {
  scene.exec("{ echo '/*'; seq 20; echo '*/'; echo 'const limit = 10'; } > a.go");
  scene.exec("sed -i 's/^20$/twenty/; s/= 10/= 25/' a.go");
  const page = await scene.open();
  await page.locator('.added .syntax-comment', { hasText: 'twenty' }).waitFor();
  await page.locator('.added .syntax-keyword', { hasText: 'const' }).waitFor();
  assert.deepEqual(await page.locator('.changed').allInnerTexts(), ['10', '25']);
  await button(page, '17 unchanged lines').click();
  await until(async () => (await card(page, 'a.go').locator('.line').count()) === 25);

  await button(page, 'Open a.go').click();
  await page.getByRole('treeitem', { name: 'a.go', selected: true }).waitFor();
  await page
    .locator('.line', { hasText: /twenty$/ })
    .getByRole('link', { name: 'Written by command 2' })
    .waitFor();
  await page.locator('.line', { hasText: /^7$/ }).getByRole('link').click();
  await page.getByRole('heading', { name: 'Command 1' }).waitFor();
  await page.goBack();
  await page.getByRole('heading', { name: 'a.go' }).waitFor();
});

scenario('one file or a whole command is undone, and a conflict is explained', async (scene) => {
  scene.exec('echo 1 | tee a b c');
  scene.exec('echo 2 | tee a b c');
  const page = await scene.open();
  await button(page, 'Undo only a').click();
  await page.getByText('Undid the change to a.').waitFor();
  assert.equal(scene.exec('cat a b c; echo later > c'), '1\n2\n2\n');

  await button(page, 'Undo').click();
  await page
    .getByRole('dialog')
    .getByRole('link', { name: /#4.*echo later > c/ })
    .waitFor();
  assert.equal(scene.exec('cat b c'), '2\nlater\n');
  await button(page, 'Undo anyway').click();
  await page.getByText('This was undone by').waitFor();
  assert.equal(scene.exec('cat a b c'), '1\n1\n1\n');
  await button(page, 'Bring back').click();
  await button(page, 'Undo').waitFor();
  assert.equal(scene.exec('cat b c'), '2\nlater\n');
});

scenario('snapshots are taken, compared and restored', async (scene) => {
  scene.exec('echo first > f');
  const page = await scene.open();
  await tab(page, 'Snapshots').click();
  await page.getByLabel('Name of the snapshot').fill('a&b #1');
  await button(page, 'Take snapshot').click();
  await page.getByText('Nothing has changed since').waitFor();
  scene.exec('echo second > f');
  scene.run('snapshot', 'create', 'next');
  await page.locator('.line.added', { hasText: 'second' }).waitFor();
  scene.exec('echo third > f');
  await page.locator('.line.added', { hasText: 'third' }).waitFor();
  await page.getByRole('combobox').selectOption('next');
  await page.locator('.line.added', { hasText: 'second' }).waitFor();

  await page.getByLabel('Name of the snapshot').fill('next');
  await button(page, 'Take snapshot').click();
  await page.getByText('exists already').waitFor();
  await button(page, 'Restore').click();
  await button(page, 'Restore snapshot').click();
  await page.getByText('Restored a&b #1.').waitFor();
  assert.equal(scene.exec('cat f'), 'first\n');
});

scenario('ticked files are exported, and a conflict only by itself', async (scene) => {
  scene.writeOnHost({ one: '1\n', two: '2\n', both: 'old\n' });
  scene.run('import', 'shop');
  scene.exec('cd shop; echo changed | tee one both; rm two');
  scene.writeOnHost({ both: 'mine\n' });
  const page = await scene.open();
  const confirm = (name: string) => page.getByRole('dialog').getByRole('button', { name }).click();
  const onHost = () => ['one', 'two', 'both'].map((name) => scene.readOnHost(name));
  await tab(page, 'Export').click();
  await card(page, 'both').locator('.line.removed', { hasText: 'mine' }).waitFor();

  await page.getByLabel('Export one').check();
  scene.exec('echo again > shop/one');
  await card(page, 'one').getByText('again').waitFor();
  assert.equal(await page.getByLabel('Export one').isChecked(), false);

  await page.getByLabel('Tick all but conflicts').check();
  await button(page, 'Export 2 changes').click();
  await confirm('Export');
  await page.getByRole('heading', { name: '1 file' }).waitFor();
  await page.getByText('Exported 2 changes.').waitFor();
  assert.deepEqual(onHost(), ['again\n', undefined, 'mine\n']);

  await page.getByLabel('Export both').check();
  await button(page, 'Export 1 change').click();
  await confirm('Overwrite and export');
  await page.getByText('Everything is exported').waitFor();
  assert.deepEqual(onHost(), ['again\n', undefined, 'changed\n']);
});

scenario('a script that another process runs is stopped', async (scene) => {
  const script = scene.start('computerfs', ['-w', scene.file, 'exec', 'echo kept > f; sleep 600']);
  const page = await scene.open();
  await button(page, 'Stop').click();
  await card(page, 'f').getByText('kept').waitFor();
  await until(() => script.exitCode !== null);
  assert.equal(script.exitCode, 137);
});

scenario('a long timeline and a long diff are drawn only where they are in view', async (scene) => {
  scene.exec('seq 50000 > long');
  const { post } = await scene.startServer();
  for (let count = 0; count < 300; count++) {
    await post('/exec', { script: 'true' });
  }
  const page = await scene.open();
  await page.getByRole('heading', { name: 'Command 301' }).waitFor();
  await page.getByRole('listbox').press('End');
  await page.getByRole('option', { name: /seq 50000/ }).waitFor();
  await page.locator('.line.added').first().waitFor();
  await until(async () => {
    await page.locator('.detail').evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
    return page.locator('.line.added', { hasText: '50000' }).count();
  });
  assert.ok((await page.getByRole('option').count()) < 100);
  assert.ok((await page.locator('.line').count()) < 2000);
});

scenario('a card shows nothing of an earlier version, and an undo says how far it reaches', async (scene) => {
  scene.writeOnHost({ 'src/f': 'old\n' });
  scene.run('import', 'shop', '/workspace');
  scene.exec('chmod 700 src; echo seen > src/f');
  const page = await scene.open();
  await button(page, 'Undo src and the changes in it').waitFor();
  await page.getByLabel('Filter by path').fill('src/f');
  await page.getByRole('heading', { name: '1 of 2 files' }).waitFor();
  await tab(page, 'Export').click();
  await page.getByText(/The mode changed from \d+ to 700/).waitFor();
  await card(page, 'src/f').locator('.line.added', { hasText: 'seen' }).waitFor();
  await page.route('**/pending-diff*', () => {}); // the next diff never comes
  scene.exec('echo other > src/f');
  await card(page, 'src/f').locator('.line.added').waitFor({ state: 'detached' });
});
