import { expect, test } from 'vitest';
import { z } from 'zod';
import {
  createConflictError,
  createFieldError,
  createNotFoundError,
  createStaleVersionError,
  ignoreNotFound,
  parseInput,
  type ApiError,
} from '../../../../server/platform/errors.ts';

function getParseError(schema: z.ZodType, input: unknown): ApiError {
  try {
    parseInput(schema, input);
  } catch (error) {
    return error as ApiError;
  }
  throw new Error(`Expected parseInput to reject ${JSON.stringify(input)}.`);
}

test('createNotFoundError names the resource, and omits an absent name', () => {
  expect(createNotFoundError('Tool', 'refund')).toMatchObject({
    status: 404,
    code: 'not_found',
    message: 'Tool "refund" not found.',
  });
  expect(createNotFoundError('Link').message).toBe('Link not found.');
});

test('createNotFoundError escapes the name, and truncates it to 128 characters', () => {
  expect(createNotFoundError('Tool', 'a"\nb').message).toBe(String.raw`Tool "a\"\nb" not found.`);
  expect(createNotFoundError('Tool', 'x'.repeat(10_000)).message).toBe(
    `Tool "${'x'.repeat(128)}…" not found.`,
  );
});

test('createFieldError has the path in its message and in its one issue', () => {
  expect(createFieldError('model.url', 'Required').toDetail()).toEqual({
    code: 'invalid_request',
    message: 'model.url: Required',
    issues: [{ path: 'model.url', message: 'Required' }],
  });
});

test('only a stale version has a reason among conflicts', () => {
  expect(createStaleVersionError('refund').toDetail()).toMatchObject({
    code: 'conflict',
    reason: 'stale_version',
  });
  expect(createConflictError('Exists.').toDetail()).toEqual({ code: 'conflict', message: 'Exists.' });
});

test('parseInput reports each invalid field and each unknown key as an issue', () => {
  const schema = z.strictObject({ items: z.array(z.object({ name: z.string('Bad name') })) });
  const { issues, message } = getParseError(schema, { items: [{ name: 'a' }, { name: 1 }], x: 1, y: 2 });
  expect(issues?.map(({ path }) => path)).toEqual(['items[1].name', 'x', 'y']);
  expect(message).toMatch(/^items\[1\]\.name: Bad name; x: .+; y: /);
});

test('parseInput reports at most 5 issues', () => {
  expect(getParseError(z.array(z.string()), Array(100).fill(1)).issues).toHaveLength(5);
});

test('an issue of the whole input has an empty path, and no prefix in the message', () => {
  expect(getParseError(z.string('Bad input'), 1)).toMatchObject({
    message: 'Bad input',
    issues: [{ path: '', message: 'Bad input' }],
  });
});

test('ignoreNotFound rethrows every error but a 404', () => {
  expect(() => ignoreNotFound(createNotFoundError('Call'))).not.toThrow();
  expect(() => ignoreNotFound(createConflictError('Exists.'))).toThrow('Exists.');
});
