// Usage: node compare_checks.js NAME PAGE
// One check of compare.bats, as a user would do it. None may cause a message or a request.
import assert from 'node:assert/strict';

import { column, flameBox, page, picture, press, runCheck, text } from './user.js';

const { HOSTILE = '' } = process.env;

async function flameGraph() {
  const graph = page.locator('.flame');
  /** The red less the blue of the first box in a row. */
  const warmth = (row) =>
    graph.locator('canvas').evaluate(
      (canvas, y) => {
        const context = new OffscreenCanvas(1, 1).getContext('2d');
        context.drawImage(canvas, -1, -y);
        const [red, , blue] = context.getImageData(0, 0, 1, 1).data;
        return red - blue;
      },
      row * 19 + 2,
    );

  assert.equal(await flameBox(2), '60% in old, 40% in new (-20 pt): parse');
  assert.ok((await warmth(2)) < -50);
  const whole = await picture(graph);
  await graph.locator('canvas').click({ position: { x: 700, y: 2 * 19 + 9 } });
  assert.match(await flameBox(2), /\(\+60 pt\): hash$/);
  assert.ok((await warmth(2)) > 50);
  await press('#profile', 'Zoom out');
  assert.equal(await picture(graph), whole);

  await press('#profile', 'old');
  await graph.locator('canvas').click({ position: { x: 700, y: 2 * 19 + 9 } });
  assert.match(await flameBox(2), /^30% in old, 0% in new .*: vanished$/);
  await press('#profile', 'new');
  assert.match(await flameBox(2), /parse$/);

  await page.getByPlaceholder('Search: text').fill('/^(copy|van)/');
  assert.equal(await text('.matched'), 'Matched: 90% in old, 40% in new (-50 pt)');
  assert.notEqual(await picture(graph), whole);
  assert.deepEqual(await column('.functions', 6), ['hash', 'vanished', 'copy', HOSTILE]);
  await press('.functions', 'vanished');
  assert.equal(await text('#profile [aria-pressed=true]'), 'Both');
}

await runCheck({
  async pair() {
    assert.match(await text('#result > :nth-child(2)'), /^unfair\?/);
    assert.match(await text('.summary'), /Not yet confirmed/);
    assert.deepEqual(await column('#settings', 3), [`new${HOSTILE}`]);
    assert.equal(await page.locator('img, script').count(), 2);

    await press('.notable', 'Metric');
    const names = await column('.notable', 1);
    assert.deepEqual(names, [...names].sort());
    await press('.notable', 'Change');
    assert.match((await column('.notable', 6))[0], /^\+/);
    assert.match((await column('.notable', 6)).at(-1), /^-/);
    await page.getByPlaceholder('Filter metrics').fill('machine count');
    assert.deepEqual(await column('.rest', 1), ['machine.cpu_count']);

    assert.match(await text('.tree .root'), /Back end\s+70%\s+55%\s+-15 pt/);
    assert.deepEqual(await column('.by-cpu', 2), ['100', '300']);
    await page.getByText('Not counted in new').click();
    await page.getByRole('cell', { name: 'counters.event.r2014.per_s' }).waitFor();
    await flameGraph();

    await press('nav', 'Light / dark');
    assert.ok((await page.pdf()).length > 0);
    await page.setViewportSize({ width: 400, height: 800 });
    await page.waitForFunction(() => document.documentElement.scrollWidth <= 400);
  },

  async experiment() {
    const middles = (selector) =>
      page
        .locator(selector)
        .evaluateAll((all) =>
          all.map((each) => each.getBoundingClientRect()).map(({ x, width }) => x + width / 2),
        );
    assert.equal(await text('h1'), 'base → more, less');
    assert.equal(await page.locator('.dots .dot').count(), 9);
    const [base, more, less] = await middles('.dots .mean');
    assert.ok(more > base && Math.abs(more - base - (base - less)) < 1);
    assert.deepEqual(await page.locator('.dots .badge').allInnerTexts(), ['higher', 'lower']);

    const first = '.notable tbody tr:first-child';
    const [zeros, spans] = [await middles(`${first} .zero`), await middles(`${first} .span`)];
    assert.ok(spans[0] > zeros[0] && spans[1] < zeros[1]);
  },
});
