import { writeFile } from 'node:fs/promises';
import { build, type Plugin, type Rolldown } from 'vite';
import {
  createChunkGroup,
  createExternalBundlePlugin,
  createMatchTracker,
  createPatchPlugin,
  type SourcePatch,
} from '../widget-plugins.ts';

const OUTPUT_DIRECTORY = 'dist/public';
const MCP_RELAY_SOURCE = 'widget/bridge/relays/mcp.ts';

const PATCHES: SourcePatch[] = [
  // zod keeps its settings on `globalThis`, which is the host's window when the worker's module runs in the page.
  { packageName: 'zod', pattern: /globalThis(?=\)?\.__zod_)/g, replacement: 'import.meta' },
  // Comlink frees ports from a FinalizationRegistry. Its callback can run while the page is in the back/forward
  // cache, and Chromium then evicts the page. The bridge closes its own ports.
  { packageName: 'comlink', pattern: /"FinalizationRegistry" in globalThis/, replacement: 'false' },
];

/**
 * Modules that several lazy chunks share join the chunk that every turn fetches anyway, because a small file
 * compresses badly and costs a request. A module that the entry imports statically stays in the entry.
 */
const LAZY_CHUNK_PATTERNS = {
  controller: [
    /widget\/app\/chat-controller\./,
    /widget\/abilities\/(?!web-mcp\/)/,
    /widget\/state\/mcp-calls\./,
    /protocol\/(policy|claims|step-up)\./,
    /protocol\/rules\./,
    /protocol\/reasons\./,
    /protocol\/results\//,
  ],
  calls: [
    /widget\/ui\/calls\/(?!result)/,
    /widget\/ui\/notices\//,
    /widget\/ui\/submission\//,
    /widget\/ui\/components\/(exact-text|element-id)\./,
    /widget\/ui\/texts\/en-calls\./,
    /protocol\/display\//,
    /protocol\/json-schema\./,
    /lossless-json\//,
  ],
};

/** The classic JSX runtime compiles to less code than the automatic one, and needs only Preact's core. */
const classicJsxPlugin: Plugin = {
  name: 'classic-jsx',
  enforce: 'pre',
  config: () => ({ oxc: { jsx: { runtime: 'classic', pragma: 'jsxElement', pragmaFrag: 'JsxFragment' } } }),
  transform: {
    filter: { id: /\.tsx$/ },
    // Appended, so that the source map stays valid. Imports are hoisted.
    handler: (code) => ({
      code: `${code}\nimport { h as jsxElement, Fragment as JsxFragment } from 'preact';`,
      map: null,
    }),
  },
};

interface BundleOptions {
  plugins: Plugin[];
  /** Global names, and the constants that replace them. */
  define?: Record<string, string | null>;
  chunkGroups?: Rolldown.CodeSplittingGroup[];
}

/** Bundles `entry`, and returns its file's path in `OUTPUT_DIRECTORY`. Only files in `assets/` are ES modules. */
async function bundleEntry(
  entry: string,
  fileNamePattern: string,
  { plugins, define = {}, chunkGroups }: BundleOptions,
): Promise<string> {
  const format = fileNamePattern.startsWith('assets/') ? 'es' : 'iife';
  // Library mode, because an app build adds a preload helper that dispatches events on the host's window.
  const [{ output }] = (await build({
    logLevel: 'warn',
    define: Object.fromEntries(Object.entries(define).map(([name, value]) => [name, JSON.stringify(value)])),
    plugins,
    // Browsers have their own decoders for legacy encodings, whose tables are large.
    resolve: { alias: { '@exodus/bytes/encoding.js': '@exodus/bytes/encoding-browser.js' } },
    build: {
      outDir: OUTPUT_DIRECTORY,
      emptyOutDir: false,
      // No comment in the file: the server names the map in a `SourceMap` header.
      sourcemap: 'hidden',
      target: ['chrome120', 'firefox128', 'safari17.4'],
      lib: { entry, name: 'syncanix', formats: [format] },
      rolldownOptions: {
        // Only the stream class of encoding-sniffer imports it, and that is unused.
        external: ['node:stream'],
        treeshake: { moduleSideEffects: [{ test: /^node:stream$/, sideEffects: false }] },
        // Lets lazy chunks import from the entry, which then stays one file and one request.
        preserveEntrySignatures: 'allow-extension',
        // Otherwise the entry would export every constant in protocol/limits.ts that a lazy chunk uses.
        optimization: { inlineConst: { mode: 'all' } },
        output: {
          entryFileNames: fileNamePattern,
          chunkFileNames: 'assets/[name]-[hash].js',
          codeSplitting: chunkGroups && { groups: chunkGroups, includeDependenciesRecursively: false },
          // Hexadecimal hashes compress better, and the entry names every lazy chunk.
          hashCharacters: 'hex',
          minify: true,
          comments: false,
          // Nearly all of the entry runs at startup. With this hint, Chromium compiles it off the main thread.
          postBanner: ({ name }) =>
            name === 'chat' || name === 'start' ? '//# allFunctionsCalledOnLoad' : '',
        },
      },
    },
  })) as [Rolldown.RolldownOutput];
  return output[0].fileName;
}

/** Writes a module with a stable URL that re-exports `start` from the content-hashed `targetPath`. */
function writeEntryAlias(fileName: string, targetPath: string): Promise<void> {
  return writeFile(`${OUTPUT_DIRECTORY}/${fileName}`, `export { start } from './${targetPath}';\n`);
}

export default async function buildWidget(): Promise<void> {
  const tracker = createMatchTracker();
  const plugins = PATCHES.map((patch) => createPatchPlugin(patch, tracker));
  const chunkGroups = [
    { name: 'chat', tags: ['$initial' as const] },
    ...Object.entries(LAZY_CHUNK_PATTERNS).map(([name, patterns]) =>
      createChunkGroup(name, patterns, tracker),
    ),
  ];

  // A separate build, because the MCP client uses nearly all of zod, which would otherwise be in the worker's entry.
  const mcpPath = await bundleEntry(MCP_RELAY_SOURCE, 'assets/mcp-[hash].js', {
    plugins,
    // Its schema validator derives a base URL from the location, and throws on that of a blob worker.
    define: { 'self.location': null },
  });
  const workerPath = await bundleEntry('widget/bridge/worker/serve.ts', 'assets/worker-[hash].js', {
    plugins: [...plugins, createExternalBundlePlugin(MCP_RELAY_SOURCE, mcpPath, tracker)],
  });
  const define = { WORKER_FILE: workerPath };
  const widgetPath = await bundleEntry('widget/start.ts', 'assets/chat-[hash].js', {
    plugins: [classicJsxPlugin, ...plugins],
    define,
    chunkGroups,
  });
  const toolTestPath = await bundleEntry('widget/tool-test.ts', 'assets/tool-test-[hash].js', {
    plugins,
    define,
  });
  tracker.assertAllMatched();

  await writeEntryAlias('tool-test.js', toolTestPath);
  await bundleEntry('loader/script-tag.ts', 'widget.js', { plugins, define: { WIDGET_FILE: widgetPath } });
  await writeEntryAlias('chat.js', widgetPath);
}
