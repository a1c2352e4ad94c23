import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { printable } from '@plugproof/core';
import { findProgram, folder, needs } from '@plugproof/testkit';
import { chromium } from 'playwright-core';
import { render } from '../src/index.ts';
import { busy, HOSTILE, hostile, report, target } from './reports.ts';

describe('in Chromium', needs('chromium'), () => {
  let browser: Awaited<ReturnType<typeof chromium.launch>>;
  before(async () => {
    browser = await chromium.launch({ executablePath: findProgram('chromium') });
  });
  after(() => browser.close());

  async function open(given, options = {}) {
    const page = await browser.newPage({ offline: true, ...options });
    const [requests, problems] = [[], []];
    page.on('request', (request) => requests.push(request.url()));
    page.on('console', (message) => problems.push(message.text()));
    page.on('pageerror', (error) => problems.push(error.message));
    const url = pathToFileURL(join(folder({ 'report.html': await render(given, 'html') }), 'report.html')).href;
    await page.goto(url);
    return { page, problems, others: () => requests.filter((each) => each !== url) };
  }

  test('the page opens with the verdict, has every part, and requests nothing', async () => {
    const { page, problems, others } = await open(busy());
    const text = await page.innerText('body');
    assert.match(text, /^FAIL\s+notes 1\.2\.1/);
    for (const part of ['loads in part', '1,200', 'read the decoy ~/.npmrc', 'needs a major bump'])
      assert.ok(text.includes(part), part);
    assert.deepEqual(
      [await page.innerText('del'), await page.innerText('ins')].map((word) => word.trim()),
      ['one', 'a'],
    );
    assert.deepEqual([problems, others()], [[], []]);
  });

  test('findings are filtered by severity, area and words', async () => {
    const { page } = await open(busy());
    const shown = () => page.locator('.finding:visible').count();
    assert.equal(await shown(), 6);
    await page.uncheck('[name=error]');
    assert.equal(await shown(), 3);
    await page.check('[name=error]');
    await page.selectOption('[name=area]', 'metadata');
    assert.equal(await shown(), 2);
    await page.selectOption('[name=area]', '');
    await page.fill('[name=text]', 'ZOD module');
    assert.equal(await shown(), 1);
    assert.equal(await page.innerText('output'), '1 of 6');
  });

  test('without scripts every finding shows', async () => {
    const { page } = await open(busy(), { javaScriptEnabled: false });
    assert.equal(await page.locator('.finding:visible').count(), 6);
    assert.equal(await page.isVisible('.filters'), false);
  });

  test('hostile text stays text, and the policy would stop it even if it did not', async () => {
    const { page, problems, others } = await open(hostile());
    assert.ok((await page.textContent('.tools')).includes(printable(HOSTILE).replace('\uffff', '\ufffd')));
    assert.deepEqual(
      [await page.locator('img, a').count(), await page.locator('script').count(), problems, others()],
      [0, 1, [], []],
    );
    const blocked = await page.evaluate(`new Promise((resolve) => {
      document.addEventListener('securitypolicyviolation', (event) => resolve(event.effectiveDirective));
      document.body.append(Object.assign(document.createElement('script'), { text: 'document.title = 1' }));
    })`);
    assert.equal(blocked, 'script-src-elem');
    assert.match(await page.title(), /^FAIL/);
  });

  test('it follows the colour scheme, and fits a phone', async () => {
    const { page } = await open(hostile(), { viewport: { width: 380, height: 700 } });
    const brightness = () => page.evaluate('Number(/\\d+/.exec(getComputedStyle(document.body).backgroundColor))');
    assert.ok((await brightness()) > 200);
    await page.emulateMedia({ colorScheme: 'dark' });
    assert.ok((await brightness()) < 40);
    assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 380);
  });

  test('among many targets, the matrix leads to the section of each', async () => {
    const targets = Array.from({ length: 8 }, (_, index) => target({ path: `plugins/p${index}` }));
    const { page } = await open(report({ targets }));
    assert.equal(await page.isVisible('#target-5'), false);
    await page.click('a:text("plugins/p5")');
    await page.waitForSelector('#target-5');
  });

  test('JUnit with hostile text is well-formed XML that holds the text', async () => {
    const page = await browser.newPage({ offline: true });
    const parsed = await page.evaluate(
      (xml) => {
        const document = new DOMParser().parseFromString(xml, 'application/xml');
        return [
          document.querySelector('parsererror')?.textContent,
          document.querySelector('failure')?.getAttribute('message'),
        ];
      },
      await render(hostile(), 'junit'),
    );
    assert.deepEqual(parsed, [undefined, `${printable(HOSTILE).replace('\uffff', '\ufffd')} The version differs.`]);
  });
});
