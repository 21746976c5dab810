// Makes an application outside the checkout, by the install commands of a page of the manual.
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { clientsRoot, newDirectory, run } from './fixture.ts';

/**
 * By default only our tarballs are installed, and a framework is a link to the checkout's copy, which must be the
 * version that the page names. With this set, the commands run as they are written, which needs the registry.
 */
const fresh = Boolean(process.env.COMPUTERFS_FRESH_INSTALL);

/** Stands for the reader's home directory, in which the pages find the tarballs. */
const home = newDirectory();
const tarballs = join(home, 'computerfs/clients');

/** npm installs all our tarballs here, once, and an application gets a copy of those that its page names. */
const installed = newDirectory();

export async function pack() {
  mkdirSync(tarballs, { recursive: true });
  // They are built already, and other tests are reading what a build would write.
  await run('npm', ['pack', '--workspaces', '--ignore-scripts', '--pack-destination', tarballs], { cwd: clientsRoot });
  writeFileSync(join(installed, 'package.json'), '{}');
  const all = readdirSync(tarballs).map((name) => join(tarballs, name));
  await run('npm', ['install', '--offline', '--legacy-peer-deps', '--no-audit', ...all], { cwd: installed });
}

/** What CI and pack have done by now. */
const buildCommands = [
  'go install ./cmd/computerfsd',
  '(cd clients && npm ci --ignore-scripts && npm pack --workspaces)',
];

function readPackage(directory: string) {
  return JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
}

export async function install(script: string): Promise<string> {
  const cwd = newDirectory();
  writeFileSync(join(cwd, 'package.json'), '{"type": "module"}');
  const shell = async (line: string) => (await run('bash', ['-c', line.replaceAll('~/', `${home}/`)], { cwd })).stdout;
  for (const written of script.replaceAll('\\\n', '').trim().split('\n')) {
    const line = written.replace(/\s+#.*/, '');
    if (buildCommands.includes(line)) continue;
    if (fresh || !line.startsWith('npm install ')) {
      await shell(line);
      continue;
    }
    const words = (await shell(line.replace('npm install', 'printf "%s\\n"'))).trim().split('\n');
    const ours = words.filter((word) => word.endsWith('.tgz'));
    for (const word of words.filter((word) => !ours.includes(word))) {
      const [, name = '', version] = /^(@?[^@]+)(?:@(.*))?$/.exec(word) ?? [];
      link(cwd, name);
      if (version) assert.equal(readPackage(join(cwd, 'node_modules', name)).version, version, name);
    }
    for (const tarball of ours) {
      const name = basename(tarball).replace(/^computerfs-(.*)-[\d.]+\.tgz$/, '@computerfs/$1');
      assert.ok(existsSync(tarball), `${tarball} was not built`);
      cpSync(join(installed, 'node_modules', name), join(cwd, 'node_modules', name), { recursive: true });
      for (const peer of Object.keys(readPackage(join(cwd, 'node_modules', name)).peerDependencies ?? {})) {
        if (!peer.startsWith('@computerfs/')) link(cwd, peer);
      }
    }
  }
  const { overrides } = readPackage(cwd);
  if (overrides) assert.deepEqual(overrides, readPackage(clientsRoot).overrides);
  return cwd;
}

function link(application: string, name: string) {
  const path = join(application, 'node_modules', name);
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path)) symlinkSync(join(clientsRoot, 'node_modules', name), path);
}
