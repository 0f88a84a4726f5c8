// The widget build's patches and chunk assignments. Each depends on a path or on a dependency's source text, and
// would have no effect after a rename or an upgrade, so each reports to a `MatchTracker`.
import { basename, resolve } from 'node:path';
import type { Plugin } from 'vite';

export interface MatchTracker {
  /** Registers a pattern that must match at least once. Returns the function that records a match. */
  expectMatch(description: string): () => void;
  /** Throws if a registered pattern has not matched. */
  assertAllMatched(): void;
}

export interface SourcePatch {
  packageName: string;
  pattern: RegExp;
  replacement: string;
}

export function createMatchTracker(): MatchTracker {
  const unmatchedDescriptions = new Set<string>();
  return {
    expectMatch(description) {
      unmatchedDescriptions.add(description);
      return () => unmatchedDescriptions.delete(description);
    },
    assertAllMatched() {
      if (!unmatchedDescriptions.size) return;
      const descriptions = [...unmatchedDescriptions].join('; ');
      throw new Error(`Patterns in scripts/targets/widget.ts matched nothing: ${descriptions}.`);
    },
  };
}

/** Replaces `pattern` in the modules of a package. */
export function createPatchPlugin(
  { packageName, pattern, replacement }: SourcePatch,
  tracker: MatchTracker,
): Plugin {
  const recordMatch = tracker.expectMatch(`patch ${pattern} of package "${packageName}"`);
  return {
    name: `patch-${packageName}`,
    transform: {
      filter: { id: new RegExp(String.raw`node_modules[\\/]${RegExp.escape(packageName)}[\\/]`) },
      handler(code) {
        const patchedCode = code.replace(pattern, replacement);
        if (patchedCode === code) return null;
        recordMatch();
        // A patch adds no line, so the package's mappings stay valid to the line.
        return { code: patchedCode, map: null };
      },
    },
  };
}

/** Redirects the imports of `sourcePath` to `bundlePath`, which a separate build wrote to the same directory. */
export function createExternalBundlePlugin(
  sourcePath: string,
  bundlePath: string,
  tracker: MatchTracker,
): Plugin {
  const recordMatch = tracker.expectMatch(`import of "${sourcePath}"`);
  return {
    name: 'external-bundle',
    enforce: 'pre',
    resolveId(specifier, importer = '') {
      if (resolve(importer, '..', specifier) !== resolve(sourcePath)) return null;
      recordMatch();
      return { id: `./${basename(bundlePath)}`, external: true };
    },
  };
}

/** Creates a chunk of the modules whose paths, with forward slashes, match one of `patterns`. */
export function createChunkGroup(
  name: string,
  patterns: readonly RegExp[],
  tracker: MatchTracker,
): { name: string; test: (modulePath: string) => boolean } {
  const matchers = patterns.map((pattern) => ({
    pattern,
    recordMatch: tracker.expectMatch(`pattern ${pattern} of chunk "${name}"`),
  }));
  return {
    name,
    test(modulePath) {
      const matcher = matchers.find(({ pattern }) => pattern.test(modulePath.replaceAll('\\', '/')));
      matcher?.recordMatch();
      return !!matcher;
    },
  };
}
