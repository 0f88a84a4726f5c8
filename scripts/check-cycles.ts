// Fails if directories import each other in a cycle, type imports included. The linter sees only cycles of files.
import { globSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const SOURCE_GLOB = '{server,widget,console,loader,protocol,tool-runtime}/**/*.{ts,tsx}';
const RELATIVE_IMPORT = /(?:from |import\()'(\.\.?\/[^']+\.tsx?)'/g;

/** For each node, its dependencies, each with one import as an example. */
type Graph = Map<string, Map<string, string>>;

/**
 * Returns the two entries of the files' nearest common directory that contain them. The files directly in that
 * directory count as one entry, so a cycle between a directory and its subdirectory is found too.
 */
function getSiblingNodes(importer: string, imported: string): [string, string] {
  const [from, to] = [posix.dirname(importer).split('/'), posix.dirname(imported).split('/')];
  let depth = 0;
  while (depth < from.length && from[depth] === to[depth]) depth++;
  const toNode = (parts: string[]) => `${parts.slice(0, depth + 1).join('/')}/${parts[depth] ? '' : '*'}`;
  return [toNode(from), toNode(to)];
}

function buildGraph(files: string[]): Graph {
  const graph: Graph = new Map();
  for (const file of files) {
    for (const [, specifier] of readFileSync(file, 'utf8').matchAll(RELATIVE_IMPORT)) {
      const imported = posix.join(file, '..', specifier!);
      const [from, to] = getSiblingNodes(file, imported);
      if (from !== to) graph.set(from, (graph.get(from) ?? new Map()).set(to, `${file} imports ${imported}`));
    }
  }
  return graph;
}

/** Returns the imports that form each cycle. */
function findCycles(graph: Graph): string[][] {
  const cycles: string[][] = [];
  const visited = new Set<string>();
  const visitNode = (node: string, path: string[], imports: string[]) => {
    if (path.includes(node)) cycles.push(imports.slice(path.indexOf(node)));
    if (visited.has(node)) return;
    visited.add(node);
    for (const [next, example] of graph.get(node) ?? [])
      visitNode(next, [...path, node], [...imports, example]);
  };
  for (const node of graph.keys()) visitNode(node, [], []);
  return cycles;
}

const cycles = findCycles(buildGraph(globSync(SOURCE_GLOB).map((file) => file.replaceAll('\\', '/'))));
for (const imports of cycles) console.error(`Directory cycle:\n  ${imports.join('\n  ')}`);
if (cycles.length) process.exitCode = 1;
