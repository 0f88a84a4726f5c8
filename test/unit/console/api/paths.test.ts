import { expect, test } from 'vitest';
import { encodePath, withQuery } from '../../../../console/api/paths.ts';

test('encodePath keeps each value inside one path segment', () => {
  expect(encodePath`/tools/${'a/b?c'}/test`).toBe('/tools/a%2Fb%3Fc/test');
});

test('withQuery merges parameters, removes empty ones, and keeps false and 0', () => {
  expect(withQuery('/tools?q=a&kind=mcp', { q: '', cursor: null, enabled: false, limit: 0 })).toBe(
    '/tools?kind=mcp&enabled=false&limit=0',
  );
  expect(withQuery('/tools?q=a', { q: undefined })).toBe('/tools');
});
