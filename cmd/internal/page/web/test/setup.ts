import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launch, Scene } from './fixture.ts';

const browser = await launch();
after(() => browser.close());

/** Declares a test that has a new workspace, and in which the page must have no fault. */
export function scenario(name: string, run: (scene: Scene) => Promise<void>): void {
  test(name, async () => {
    const scene = new Scene(browser);
    try {
      await run(scene);
      assert.deepEqual(scene.faults, []);
    } finally {
      await scene.close();
    }
  });
}
