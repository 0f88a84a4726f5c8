import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { packageRoot } from '../../server/platform/package-root.ts';
import { drawChart } from './chart.ts';
import { formatCells, type Figure } from './figures.ts';

const PAGE_PATH = join(packageRoot, 'docs/performance.md');
const COLUMNS = ['Measure', 'Syncanix', 'Compared with', 'Ratio'];

/** Replaces the table that follows `<!-- NAME -->` on the page. */
export async function writeTable(name: string, figures: Figure[]) {
  const rows = [COLUMNS, COLUMNS.map(() => '-'), ...figures.map(formatCells)];
  const isColumnUsed = (_: string, column: number) => rows.slice(2).some((row) => row[column]);
  const table = rows.map((row) => `| ${row.filter(isColumnUsed).join(' | ')} |\n`).join('');
  const tablePattern = new RegExp(`(?<=<!-- ${name} -->\\n\\n)(\\|.*\\n)+`);
  const page = readFileSync(PAGE_PATH, 'utf8');
  if (!tablePattern.test(page)) throw new Error(`docs/performance.md has no table after <!-- ${name} -->.`);
  const text = page.replace(tablePattern, () => table);
  writeFileSync(PAGE_PATH, await format(text, { ...(await resolveConfig(PAGE_PATH)), filepath: PAGE_PATH }));
}

export const writeChart = (figures: Figure[]) =>
  writeFileSync(
    join(packageRoot, 'docs/images/performance.svg'),
    drawChart(figures.flatMap(({ chart }) => chart ?? [])),
  );
