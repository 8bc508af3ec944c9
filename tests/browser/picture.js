// Usage: node picture.js report.html >docs/report.svg
// The top of a report, as the boxes and lines of text that Chromium lays out. The README shows it.
import { openPage, settle } from './browser.js';

/** Runs in the page. */
function drawTop() {
  // As wide as Arial, so that the lines fit in most readers' fonts.
  document.body.style.fontFamily = 'Liberation Sans';
  const bottom =
    Math.ceil(document.querySelector('.finding.card:not(.info)').getBoundingClientRect().bottom) +
    14;
  const round = (number) => Math.round(number * 10) / 10;
  const escape = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  const rect = ({ x, y, width, height }, more) =>
    `<rect x="${round(x)}" y="${round(y)}" width="${round(width)}" height="${round(height)}" ${more}/>`;

  function boxesOf(element) {
    const box = element.getBoundingClientRect().toJSON();
    const style = getComputedStyle(element);
    const radius = Math.min(parseFloat(style.borderTopLeftRadius), box.height / 2);
    const isFramed = parseFloat(style.borderBottomWidth) && parseFloat(style.borderRightWidth);
    const frame = isFramed ? ` stroke="${style.borderBottomColor}"` : '';
    const left = parseFloat(style.borderLeftWidth);
    const isFilled = style.backgroundColor !== 'rgba(0, 0, 0, 0)';
    return [
      (isFilled || frame) &&
        rect(box, `rx="${radius}" fill="${isFilled ? style.backgroundColor : 'none'}"${frame}`),
      left > 1 && rect({ ...box, width: left }, `fill="${style.borderLeftColor}"`),
    ];
  }

  function linesOf(node) {
    const style = getComputedStyle(node.parentElement);
    const range = document.createRange();
    const lines = [];
    for (let at = 0; at < node.length; at++) {
      range.setStart(node, at);
      range.setEnd(node, at + 1);
      const { x, y, right, height, width } = range.getBoundingClientRect();
      if (!width) continue;
      if (lines.at(-1)?.y !== y) lines.push({ x, y, height, text: '' });
      lines.at(-1).text += node.data[at];
      lines.at(-1).right = right;
    }
    return lines.map(
      ({ x, y, right, height, text }) =>
        y < bottom &&
        `<text x="${round(x)}" y="${round(y + height * 0.8)}" textLength="${round(right - x)}" fill="${style.color}" ` +
          `font-size="${style.fontSize}" font-weight="${style.fontWeight}"` +
          `${style.fontFamily.includes('mono') ? ' font-family="monospace"' : ''}>` +
          `${escape(style.textTransform === 'uppercase' ? text.toUpperCase() : text)}</text>`,
    );
  }

  const draw = (node) =>
    node instanceof Text
      ? linesOf(node)
      : node.checkVisibility() && node.getBoundingClientRect().top < bottom
        ? [boxesOf(node), ...[...node.childNodes].map(draw)]
        : [];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${innerWidth} ${bottom}" xml:space="preserve" font-family="Liberation Sans, Arial, sans-serif">`,
    draw(document.body),
    '</svg>',
  ]
    .flat(Infinity)
    .filter(Boolean)
    .join('\n');
}

const { browser, page } = await openPage(process.argv[2], {
  viewport: { width: 1150, height: 900 },
});
await settle(page);
console.log(await page.evaluate(drawTop));
await browser.close();
