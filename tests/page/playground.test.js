// The playground, as the target `page` leaves it in the build folder.
/* global document, OffscreenCanvas */
'use strict';
const assert = require('node:assert/strict');
const path = require('node:path');
const { after, before, describe, test } = require('node:test');
const { ORIGIN, PACKAGE, launch, serve } = require('./chromium');

const SITE = path.join(PACKAGE, '..', 'examples', 'page');
const PATIENCE_MS = 120_000;

/** The picture's different colours, as text. */
const coloursOn = (page) => page.evaluate(() => {
  const context = new OffscreenCanvas(48, 32).getContext('2d');
  context.drawImage(document.getElementById('picture'), 0, 0, 48, 32);
  const { data } = context.getImageData(0, 0, 48, 32);
  return [...new Set(Array.from({ length: 48 * 32 }, (_, i) => String(data.subarray(4 * i, 4 * i + 3))))];
});

/** Does what starts a job, and waits for its first picture or its error. */
async function afterRunning(page, action) {
  await page.locator('#status').evaluate((status) => (status.textContent = ''));
  await action();
  await page.locator('#status', { hasText: /\d ms|Stopped/ }).waitFor();
}

for (const [graphics, api, language] of [['webgl2', 'WebGL 2', /#version 300 es/], ['webgpu', 'WebGPU', /@compute/]]) {
  describe(`the playground on ${api}`, () => {
    let browser, page;
    const type = (source) => afterRunning(page, () => page.locator('#source').fill(source));
    const markedLine = () => page.locator('#lines > div').evaluateAll((rows) => 1 + rows.findIndex((row) => row.matches('.wrong')));

    before(async () => {
      browser = await launch(graphics);
      page = await browser.newPage();
      page.setDefaultTimeout(PATIENCE_MS);
      await serve(page, [SITE]);
      // This kernel takes no arguments and does not move, so each report is that of the last edit.
      await page.goto(`${ORIGIN}/#clouds.js`);
      await page.locator('#explain', { hasText: 'schedule:' }).waitFor({ state: 'attached' });
      await page.locator('#status', { hasText: '480 × 320' }).waitFor();
    });
    after(() => browser.close());

    test('shows a picture, its shader and the explanation', async () => {
      assert.ok((await coloursOn(page)).length > 50);
      assert.match(await page.textContent('#status'), new RegExp(api));
      assert.match(await page.textContent('#shader'), language);
      await page.getByRole('tab', { name: '--explain' }).click();
      assert.deepEqual([await page.isVisible('#explain'), await page.isVisible('#shader')], [true, false]);
    });

    test('marks a mistake at its line, and keeps what was typed as text', async () => {
      const markup = '<img src=x onerror=alert(1)>';
      await type(`function f() {\n  // ${markup}\n  throw new Error('${markup}');\n  this.color(1, 1, 1);\n}`);
      await page.locator('#error', { hasText: markup }).waitFor();
      assert.equal(await markedLine(), 3);
      assert.equal(await page.locator('img').count(), 0);
    });

    test('stops an endless loop at its line', async () => {
      await type('function f() {\n  let x = this.thread.x;\n  while (x >= 0) x = Math.abs(x - 1);\n  this.color(x, 0, 0);\n}');
      assert.match(await page.textContent('#error'), /this loop passed the limit/);
      assert.equal(await markedLine(), 3);
    });

    test('shades the first number of a vector', async () => {
      await type('function f() {\n  return [this.thread.x, 1, 2];\n}');
      assert.equal(await page.textContent('#error'), '');
      assert.ok((await coloursOn(page)).length > 10);
    });

    test('stops an endless loop that only a large picture meets', async () => {
      await type('function f() {\n  let x = this.thread.x;\n\n  while (x >= 250) x += Math.abs(Math.sin(x));\n  this.color(x, 0, 0);\n}');
      await page.locator('#error', { hasText: 'this loop passed the limit' }).waitFor();
      assert.equal(await markedLine(), 4);
    });

    test('draws what is typed next, and keeps it over a reload', async () => {
      const source = 'function f() {\n  this.color(0, 1, 0);\n}';
      await type(source);
      assert.deepEqual([await coloursOn(page), await page.isVisible('#error'), await markedLine()], [['0,255,0'], false, 0]);
      await page.reload();
      await page.locator('#status', { hasText: /\d ms/ }).waitFor();
      assert.equal(await page.inputValue('#source'), source);
    });

    test('fits the width of a phone', async () => {
      await page.setViewportSize({ width: 375, height: 700 });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
    });

    if (graphics !== 'webgpu') return;

    test("draws each of the gallery's kernels", async () => {
      const titles = (await page.locator('#gallery button').allTextContents()).filter((title) => title !== 'Clouds');
      assert.ok(titles.length >= 8);
      for (const name of titles) {
        await page.getByRole('button', { name, exact: true }).click();
        await page.locator('#gallery [aria-current=true]', { hasText: name }).waitFor();
        await page.locator('#status', { hasText: /\d ms|Stopped/ }).waitFor();
        assert.equal(await page.textContent('#error'), '', name);
        assert.ok((await coloursOn(page)).length > 1, name);
      }
    });
  });
}
