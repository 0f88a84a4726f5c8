import { defineConfig, type OxlintOverride } from 'oxlint';

/** For each top-level directory, the others that it may import. */
const ALLOWED_IMPORTS: Record<string, string[]> = {
  protocol: [],
  'tool-runtime': ['protocol'],
  loader: ['protocol'],
  widget: ['tool-runtime', 'protocol'],
  console: ['tool-runtime', 'protocol'],
  server: ['tool-runtime', 'protocol'],
  'demo-site': ['protocol'],
};

/** Layers from top to bottom. A layer may import only those after it, and never the directory's entry files. */
const LAYERS = {
  server: ['cli', 'app', 'api', 'features', 'assistant', 'conversations', 'tools', 'catalog', 'platform'],
  widget: ['app', 'debug', 'ui', 'abilities', 'state', 'bridge', 'platform'],
  console: ['app', 'features', 'forms', 'ui', 'state', 'api'],
};

/** Restrictions match the import's text, so each directory depth needs its own count of `../`. */
const MAX_DEPTH = 5;

interface Restriction {
  regex: string;
  message: string;
  allowTypeImports?: boolean;
  allowImportNames?: string[];
}

const NO_NODE_MODULES = { regex: '^node:', message: 'This code runs in browsers too.' };
const EXTRA_RESTRICTIONS: Record<string, Restriction[]> = {
  protocol: [NO_NODE_MODULES],
  'tool-runtime': [NO_NODE_MODULES],
  loader: [
    {
      regex: '^(\\.\\./)+protocol/',
      allowTypeImports: true,
      message: 'The loader imports only types from protocol/.',
    },
    {
      regex: '^[^.]',
      allowImportNames: ['useLayoutEffect', 'useRef'],
      message: "The loader has no dependencies. Its hooks import only these two from the site's framework.",
    },
  ],
};

const matchParent = (levelCount: number) => `^(\\.\\./){${levelCount}}`;

/** Applies to files `depth` directories below the project root. */
function restrictTopLevel(directory: string, depth: number, allowed: string[]): Restriction[] {
  const forbidden = [...Object.keys(ALLOWED_IMPORTS), 'scripts', 'test'].filter(
    (name) => !allowed.includes(name),
  );
  const message = `${directory}/ may import only ${['itself', ...allowed].join(', ')}.`;
  return [
    { regex: `${matchParent(depth)}(${forbidden.join('|')})/`, message },
    ...(EXTRA_RESTRICTIONS[directory] ?? []),
  ];
}

function restrictLayer(layers: string[], index: number, depth: number): Restriction {
  const forbidden = [...layers.slice(0, index).map((layer) => `${layer}/`), '[^/]+$'];
  return {
    regex: `${matchParent(depth - 1)}(${forbidden.join('|')})`,
    message: `Imports go only downward: ${layers.join(' > ')}.`,
  };
}

const createOverride = (glob: string, patterns: Restriction[]): OxlintOverride => ({
  files: [glob],
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

/** A later override replaces an earlier one's patterns, so a layer's includes its top-level directory's. */
function createImportOverrides(depth: number): OxlintOverride[] {
  const toGlob = (path: string) => `${path}/${'*/'.repeat(depth - path.split('/').length)}*`;
  const restrictDirectory = (name: string) => restrictTopLevel(name, depth, ALLOWED_IMPORTS[name]!);
  const topLevel = Object.keys(ALLOWED_IMPORTS).map((name) =>
    createOverride(toGlob(name), restrictDirectory(name)),
  );
  if (depth === 1) return topLevel;
  const layered = Object.entries(LAYERS).flatMap(([name, layers]) =>
    layers.map((layer, index) =>
      createOverride(toGlob(`${name}/${layer}`), [
        ...restrictDirectory(name),
        restrictLayer(layers, index, depth),
      ]),
    ),
  );
  return [...topLevel, ...layered];
}

export default defineConfig({
  plugins: ['typescript', 'unicorn', 'oxc', 'import'],
  categories: { correctness: 'error' },
  options: { typeAware: true },
  ignorePatterns: ['dist', 'test/fixtures'],
  rules: {
    'typescript/no-explicit-any': 'error',
    'typescript/no-floating-promises': 'error',
    'typescript/explicit-module-boundary-types': 'error',
    'typescript/no-misused-promises': ['error', { checksVoidReturn: false }],
    // Services are closures that never use `this`, so their methods are safe to pass around.
    'typescript/unbound-method': 'off',
    // These flag deliberate conversions of `unknown` JSON values and of strings to code points.
    'typescript/no-base-to-string': 'off',
    'typescript/restrict-template-expressions': 'off',
    'typescript/no-misused-spread': 'off',
    'import/no-cycle': 'error',
    eqeqeq: ['error', 'always', { null: 'ignore' }],
    'no-eval': 'error',
    'no-sequences': ['error', { allowInParentheses: false }],
  },
  overrides: [
    ...Array.from({ length: MAX_DEPTH }, (_, index) => createImportOverrides(index + 1)).flat(),
    // The `demo` command starts the shop beside the server.
    createOverride(
      'server/cli/demo.ts',
      restrictTopLevel('server', 2, [...ALLOWED_IMPORTS.server!, 'demo-site']),
    ),
    {
      files: ['test/**'],
      rules: {
        'typescript/no-explicit-any': 'off',
        'typescript/explicit-module-boundary-types': 'off',
        'typescript/require-array-sort-compare': 'off',
        'no-empty-pattern': 'off',
      },
    },
  ],
});
