// Runs the programs that are on PATH, and drives Chromium.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';

/** It is how long anything may take on a very busy machine. */
const patience = 60_000;

function find(...names: string[]): string {
  const directories = (process.env.PATH ?? '').split(delimiter);
  const found = names.flatMap((name) => directories.map((directory) => join(directory, name))).find(existsSync);
  if (!found) {
    throw new Error(`these tests need ${names[0]} on PATH`);
  }
  return found;
}

export function launch(): Promise<Browser> {
  return chromium.launch({
    executablePath: find('chromium', 'chromium-browser', 'google-chrome'),
    args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
  });
}

export async function until(holds: () => unknown): Promise<void> {
  const deadline = Date.now() + patience;
  while (!(await holds())) {
    if (Date.now() > deadline) {
      throw new Error(`this never held: ${holds}`);
    }
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
}

/** A workspace in a directory of its own, with the processes and pages that are opened on it. */
export class Scene {
  readonly directory = realpathSync(mkdtempSync(join(tmpdir(), 'page-')));
  readonly checkout = join(this.directory, 'shop');
  readonly file = join(this.directory, 'shop.db');
  /** It has what the pages have thrown, been refused by their policy, or asked of another origin. */
  readonly faults: string[] = [];
  readonly #browser: Browser;
  readonly #children: ChildProcess[] = [];
  readonly #pages: Page[] = [];

  constructor(browser: Browser) {
    this.#browser = browser;
    this.run('init');
  }

  run(...words: string[]): string {
    return execFileSync(find('computerfs'), ['-w', this.file, ...words], {
      encoding: 'utf8',
      cwd: this.directory,
      stdio: 'pipe',
    });
  }

  /** Runs a script, whatever its status. */
  exec(script: string): string {
    try {
      return this.run('exec', script);
    } catch (error) {
      return (error as { stdout: string }).stdout;
    }
  }

  writeOnHost(files: Record<string, string>): void {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.checkout, name)), { recursive: true });
      writeFileSync(join(this.checkout, name), content);
    }
  }

  readOnHost(name: string): string | undefined {
    return existsSync(join(this.checkout, name)) ? readFileSync(join(this.checkout, name), 'utf8') : undefined;
  }

  start(program: string, words: string[], variables: Record<string, string> = {}) {
    const child = spawn(find(program), words, { env: { ...process.env, ...variables }, cwd: this.directory });
    this.#children.push(child);
    return child;
  }

  async serve(): Promise<{ url: string; server: ChildProcess }> {
    const server = this.start('computerfs', ['-w', this.file, 'ui']);
    for await (const url of createInterface(server.stdout)) {
      return { url, server };
    }
    throw new Error(`computerfs ui printed no URL: ${await server.stderr.toArray()}`);
  }

  /** Starts computerfsd on the directory, and returns the workspace's URL and a way to call its routes. */
  async startServer() {
    const server = this.start('computerfsd', ['--dir', '.', '--listen', '127.0.0.1:0'], {
      COMPUTERFS_TOKEN: 'operator',
    });
    server.stderr.resume();
    for await (const line of createInterface(server.stdout)) {
      const workspace = `${/http:\S+/.exec(line)?.[0]}/v1/workspaces/shop`;
      const headers = { Authorization: 'Bearer operator' };
      const post = async (path: string, body: object) =>
        (await fetch(workspace + path, { method: 'POST', headers, body: JSON.stringify(body) })).json();
      return { workspace, post };
    }
    throw new Error('computerfsd printed no address');
  }

  async visit(url: string, options: BrowserContextOptions = {}): Promise<Page> {
    const page = await this.#browser.newPage({ viewport: { width: 1280, height: 800 }, locale: 'en-US', ...options });
    this.#pages.push(page);
    page.setDefaultTimeout(patience);
    page.on('pageerror', (error) => this.faults.push(error.message));
    page.on('dialog', (dialog) => this.faults.push(`a dialog: ${dialog.message()}`));
    page.on(
      'console',
      (message) => /Content Security|Trusted/i.test(message.text()) && this.faults.push(message.text()),
    );
    page.on(
      'request',
      (request) => new URL(request.url()).origin !== new URL(url).origin && this.faults.push(request.url()),
    );
    await page.goto(url);
    return page;
  }

  async open(options: BrowserContextOptions = {}): Promise<Page> {
    return this.visit((await this.serve()).url, options);
  }

  async close(): Promise<void> {
    await Promise.all(this.#pages.map((page) => page.close()));
    const running = this.#children.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(running.map((child) => child.kill() && once(child, 'exit')));
    rmSync(this.directory, { recursive: true });
  }
}

export function button(page: Page, name: string | RegExp) {
  return page.getByRole('button', { name, exact: true });
}

export function tab(page: Page, name: string) {
  return page.getByRole('navigation').getByRole('link', { name });
}

export function card(page: Page, name: string) {
  return page.getByRole('article').filter({ has: page.locator('.names', { hasText: name }) });
}
