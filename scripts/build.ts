// Builds dist/. Name targets to build only those: `npm run build -- widget console`.
import { glob, readFile, rm, writeFile } from 'node:fs/promises';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { buildTargets, TARGET_NAMES } from './build-targets.ts';

const selectedNames = process.argv.slice(2);
if (!selectedNames.length) await rm('dist', { recursive: true, force: true });
await buildTargets(selectedNames.length ? selectedNames : TARGET_NAMES);

for await (const file of glob('dist/public/**/*.{js,css,svg}')) {
  const bytes = await readFile(file);
  await writeFile(`${file}.gz`, gzipSync(bytes, { level: 9 }));
  await writeFile(`${file}.br`, brotliCompressSync(bytes));
}
