import { formatNumber, type Figure } from './figures.ts';

const [PANEL_WIDTH, LABEL_WIDTH, MAX_BAR_WIDTH, ROW_HEIGHT, HEADING_HEIGHT] = [300, 76, 160, 26, 34];

const STYLE = `text{font:13px system-ui,sans-serif;fill:#1f2328}.title,.ours text{font-weight:600}
rect{fill:#afb8c1}.ours rect{fill:#4f46e5}
@media(prefers-color-scheme:dark){text{fill:#e6edf3}rect{fill:#57606a}.ours rect{fill:#8b85ff}}`;

function drawPanel({ title, values }: Figure['chart'], column: number) {
  const maxValue = Math.max(...Object.values(values));
  const bars = Object.entries(values)
    .toSorted(([, a], [, b]) => a - b)
    .map(([name, value], row) => {
      const barWidth = Math.ceil((value / maxValue) * MAX_BAR_WIDTH);
      return `<g class="${name === 'Syncanix' ? 'ours' : 'peer'}" transform="translate(0 ${HEADING_HEIGHT + row * ROW_HEIGHT})">
<text y="13">${name}</text><rect x="${LABEL_WIDTH}" width="${barWidth}" height="17" rx="3"/>
<text x="${LABEL_WIDTH + barWidth + 6}" y="13">${formatNumber(value)}</text></g>`;
    });
  return `<g transform="translate(${column * PANEL_WIDTH} 0)"><text class="title" y="18">${title}</text>\n${bars.join('\n')}</g>`;
}

/** Bar charts side by side, each from zero on its own scale. */
export function drawChart(charts: Figure['chart'][]) {
  const rowCount = Math.max(...charts.map(({ values }) => Object.keys(values).length));
  const size = `width="${charts.length * PANEL_WIDTH}" height="${HEADING_HEIGHT + rowCount * ROW_HEIGHT}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} viewBox="0 0 ${charts.length * PANEL_WIDTH} ${HEADING_HEIGHT + rowCount * ROW_HEIGHT}">
<style>${STYLE}</style>\n${charts.map(drawPanel).join('\n')}\n</svg>\n`;
}
