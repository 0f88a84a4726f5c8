import { expect, test } from 'vitest';
import { ApiError, createFieldError, isVersionConflict, listIssues } from '../../../../console/api/errors.ts';

test('a version conflict is identified by its reason, whatever its message', () => {
  expect(isVersionConflict(new ApiError({ code: 'conflict', reason: 'stale_version', message: '' }))).toBe(
    true,
  );
  expect(isVersionConflict(new ApiError({ code: 'conflict', message: 'Someone else changed it.' }))).toBe(
    false,
  );
});

test('listIssues returns the issues of an error, and never parses its message', () => {
  expect(listIssues(createFieldError('url', 'Must be set'))).toEqual([
    { path: 'url', message: 'Must be set' },
  ]);
  const message = 'url: Must be set';
  for (const error of [new Error(message), new ApiError({ code: 'invalid_request', message })])
    expect(listIssues(error)).toEqual([{ path: '', message }]);
});
