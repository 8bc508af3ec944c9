// Usage: node checks.js NAME PAGE
// One check of report.bats, as a user would do it. None may cause a message or a request.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

import { settle } from './browser.js';
import { column, flameBox, page, picture, press, runCheck, text } from './user.js';

const { HOSTILE = '', HOT_LINE = '' } = process.env;

const chart = (title) => page.locator('.chart', { has: page.getByText(title, { exact: true }) });

/** Moves the mouse to a point of an element, given as parts of its width and height. */
async function point(locator, x, y = 0.5) {
  await locator.evaluate((element) => element.scrollIntoView({ block: 'center' }));
  await settle(page);
  const box = await locator.boundingBox();
  await page.mouse.move(box.x + box.width * x, box.y + box.height * y, { steps: 3 });
  await settle(page);
}

async function drag(locator, from, to) {
  await point(locator, from);
  await page.mouse.down();
  await point(locator, to);
  await page.mouse.up();
  await settle(page);
}

const CHECKS = {
  async zoom() {
    const faultChart = chart('Switches and faults');
    const heatMap = await picture(chart('Node 0'));
    assert.match(await faultChart.innerText(), /peak 987,654\/s/);
    await drag(chart('CPU used').locator('.u-over'), 0.1, 0.4);
    assert.match(await text('#cpus .range'), /^[34]:[\d.]+ – 1[56]:/);
    assert.doesNotMatch(await faultChart.innerText(), /987,654/);
    assert.notEqual(await picture(chart('Node 0')), heatMap);
    await chart('CPU used').locator('.u-over').dblclick();
    assert.equal(await text('.range'), '0:00 – 40:00');
    await press('#timeline', 'profile');
    assert.equal(await text('.range'), '10:00 – 20:00');
  },

  async chinese() {
    const titles = () => page.locator('.finding h3').allInnerTexts();
    const english = await titles();
    await press('#verdict', '中文');
    assert.match(await text('.summary'), /占用了本机 8 个 CPU 中的/);
    assert.match(await text('#verdict'), /警告\s+A cause[^]*建议\s+Mend it[^]*症状\s+A symptom/);
    assert.equal((await titles()).length, english.length);
    await press('#verdict', 'English');
    assert.deepEqual(await titles(), english);
  },

  async opensInChinese() {
    assert.match(await text('.summary'), /占用了本机 8 个 CPU 中的/);
  },

  async cursor() {
    await point(chart('CPU used').locator('.u-over'), 0.5);
    const moment = await chart('CPU used').locator('.clock').innerText();
    assert.match(moment, /^(19|20):/);
    assert.equal(await chart('All CPUs').locator('.clock').innerText(), moment);
    await press('#cpus', 'Peaks');
    await point(chart('Node 3').locator('.u-over'), 0.2, 0.9);
    assert.match(await chart('Node 3').locator('.clock').innerText(), /^CPU 7 at .*: 0%$/);
    await page.mouse.move(0, 0);
    await settle(page);
    assert.equal(await chart('All CPUs').locator('.clock').innerText(), '');
    assert.equal(await chart('Node 3').locator('.clock').innerText(), 'highest: 100%');
  },

  async evidence() {
    const kinds = new Set();
    assert.match(await text('.finding:has-text("A cause")'), /A cause[^]*A symptom/);
    for (const link of await page.locator('.evidence a').all()) {
      const metric = await link.locator('code').innerText();
      const kind = (await link.locator('span').innerText()).split(' ')[0];
      kinds.add(kind);
      await link.click();
      const { y } = await page.locator(':target').boundingBox();
      assert.ok(y >= 0 && y < 700, `${metric} leads out of sight`);
      if (kind === 'chart') assert.equal(await page.locator(':target canvas').count(), 1);
      if (metric === 'topdown.backend_bound') assert.match(await text(':target'), /^Back/i);
      if (metric === 'target.queued_threads')
        assert.match(await text(':target'), /^Threads held up/);
    }
    assert.ok(kinds.has('chart') && kinds.has('tree'), [...kinds].join());
  },

  async flame() {
    assert.match(await flameBox(2), /^60% .*: parse$/);
    await page.getByPlaceholder('Search: text').fill('COPY');
    assert.equal(await text('.matched'), '70% matched');
    await page.getByPlaceholder('Search: text').fill('/^(read|parse)/');
    assert.equal(await text('.matched'), '90% matched');
    await press('#profile', 'Inverted');
    assert.match(await flameBox(1), /^70% .*: copy$/);
    await press('#profile', 'By thread');
    assert.match(await flameBox(1), /^60% .*: worker$/);
    const whole = await picture(page.locator('.flame'));
    await page.mouse.down();
    await page.mouse.up();
    assert.notEqual(await picture(page.locator('.flame')), whole);
    await press('#profile', 'Zoom out');
    assert.equal(await picture(page.locator('.flame')), whole);
    assert.equal((await column('.functions', 1))[0], '70%');
    await page.getByLabel('Thread', { exact: true }).selectOption({ label: 'reader (30%)' });
    assert.equal((await column('.functions', 1))[0], '30%');
  },

  async tables() {
    await press('#threads', 'TID');
    assert.equal((await column('#threads', 2))[0], '1011');
    await page.getByPlaceholder('Filter threads').fill('compactor');
    assert.deepEqual(await column('#threads', 1), ['compactor-10', 'compactor-6', 'compactor-2']);
    await page.getByPlaceholder('Search settings').fill('numa_bal');
    assert.deepEqual(await column('#config', 2), ['not known: no such file']);
    await page.locator('#counters tr', { hasText: 'instructions' }).getByRole('button').click();
    assert.equal(await text('#counters h3'), 'instructions, by CPU');
    assert.deepEqual((await column('#counters', 3)).slice(-2), ['1,000', '3,000']);
  },

  async hostile() {
    const closed = page.locator('details:not([open]) > summary');
    while (await closed.count()) await closed.first().click();
    await settle(page);
    for (const section of ['header', '#threads', '.functions', '#config', '#steps', '#files'])
      assert.ok((await text(section)).includes(HOSTILE), section);
    assert.equal(await page.locator('img, script').count(), 2);
    const links = await page
      .locator('#files summary a')
      .evaluateAll((all) => all.map(({ href }) => href));
    assert.ok(
      links.some((href) => readFileSync(fileURLToPath(href), 'utf8').startsWith('oddly named')),
    );
  },

  async annotation() {
    const hot = page.locator('.lines tr.hot').first();
    assert.equal(await hot.locator('.where').innerText(), HOT_LINE);
    assert.match(await hot.innerText(), /^[5-8]\d(\.\d)?%[^]*HOT: three quarters/);
    assert.ok((await text('.lines')).includes('"</script><b>" stays text'));
    await hot.click();
    const places = await page.locator('.instructions .marked td:last-child').allInnerTexts();
    assert.deepEqual([...new Set(places)], [`hot_line.c:${HOT_LINE}`]);

    const other = await page.locator('#annotation option', { hasText: 'other.so' }).innerText();
    await page.locator('#annotation select').selectOption({ label: other });
    assert.ok((await text('#annotation h3')).includes('<img src=x'));
    assert.match(await text('#annotation .missing'), /^No lines/);
    assert.equal(await page.locator('img').count(), 0);
    await page.locator('.functions tr', { hasText: 'crunch' }).getByText('lines').click();
    assert.equal(await text('#annotation h3'), 'crunch');
  },

  async looks() {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const [light, lightChart] = [await background(), await picture(chart('CPU used'))];
    await press('nav', 'Light / dark');
    assert.notEqual(await background(), light);
    assert.notEqual(await picture(chart('CPU used')), lightChart);
    assert.ok((await page.pdf()).length > 0);
    await page.setViewportSize({ width: 400, height: 800 });
    await page.waitForFunction(() => document.documentElement.scrollWidth <= 400);
    assert.match(await page.locator('footer').textContent(), /uplot [\d.]+\s+The MIT License/);
  },

  async probes() {
    assert.match(await text('#probes'), /1,000 in .*often\s+700\s+70%/s);
    await page.locator('#probes summary', { hasText: 'request->name' }).click();
    await page.locator('#probes td', { hasText: HOSTILE }).waitFor();
  },

  async calls() {
    assert.match(await text('#calls'), /\b5\s+[\d.]+ .s\s+[\d.]+ .s\s+leaf/);
    await page.locator('.call-tree td', { hasText: HOSTILE }).first().waitFor();
    assert.match(await flameBox(1), /^100% .*: main$/);
    assert.equal(await page.locator('#timeline').count(), 0);
  },

  async missing() {
    for (const section of ['#timeline', '#cpus', '#threads'])
      assert.match(await text(section), /sampler step/);
    assert.equal(await page.locator('.heat').count(), 0);
  },

  async weak() {
    assert.match(await text('#verdict > div > :first-child'), /^weak capture/);
  },
};

await runCheck(CHECKS);
