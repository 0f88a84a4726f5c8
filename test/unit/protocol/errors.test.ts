import { expect, test } from 'vitest';
import { formatPath, parsePath } from '../../../protocol/errors.ts';

test.each([
  ['', []],
  ['name', ['name']],
  ['[2].name', [2, 'name']],
  ['request.headers.x-api-key', ['request', 'headers', 'x-api-key']],
  ['parameters[0].enum[10]', ['parameters', 0, 'enum', 10]],
])('formatPath and parsePath convert between %j and %j', (path, segments) => {
  expect(formatPath(segments)).toBe(path);
  expect(parsePath(path)).toEqual(segments);
});
