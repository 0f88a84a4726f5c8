import { expect, test } from 'vitest';
import { parseCatalogFile } from '../../../../../server/features/catalog-file/parse.ts';
import { createConflictError, createFieldError } from '../../../../../server/platform/errors.ts';

test('keys and enum values are normalized to their canonical case, and names and text are unchanged', () => {
  const { content } = parseCatalogFile(
    'Tools:\n  AddToCart: { Kind: Ability, Enabled: No, description: Read }',
  );
  expect(content).toEqual({ tools: { AddToCart: { kind: 'ability', enabled: false, description: 'Read' } } });
});

test('collectErrors reports each failed step at the line of its first issue, or else of its own path', () => {
  const file = parseCatalogFile('tools:\n  first:\n    title: a\n  second:\n    title: b');
  const runSteps = () =>
    file.collectErrors((runAtPath) => {
      runAtPath(['tools', 'first'], () => {
        throw createFieldError('title', 'Too short');
      });
      runAtPath(['tools', 'second'], () => {
        throw createConflictError('The name is in use.');
      });
    });
  expect(runSteps).toThrow('Line 3, tools.first.title: Too short\nLine 4, tools.second: The name is in use.');
});

test('collectErrors rethrows an error that is not an ApiError', () => {
  const runSteps = () =>
    parseCatalogFile('tools: {}').collectErrors((runAtPath) => runAtPath([], () => JSON.parse('{')));
  expect(runSteps).toThrow(SyntaxError);
});
