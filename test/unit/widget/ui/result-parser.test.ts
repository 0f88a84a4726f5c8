import { describe, expect, test } from 'vitest';
import { MAX_JSON_DEPTH } from '../../../../protocol/limits.ts';
import { parseResultParts } from '../../../../widget/ui/calls/result-parser.ts';

describe('parseResultParts', () => {
  test('parses JSON, including JSON with line breaks', () => {
    expect(parseResultParts('{\n"a": 1}')).toEqual([{ a: 1 }]);
  });

  test('splits a first line from the JSON body that follows it', () => {
    expect(parseResultParts('Status 404.\n{"error":"x"}')).toEqual(['Status 404.', { error: 'x' }]);
  });

  test.each([
    ['plain text', 'One\nTwo'],
    ['a line followed by a scalar', 'Count:\n5'],
    ['truncated JSON', '{"a": [1,'],
    ['JSON deeper than MAX_JSON_DEPTH', '['.repeat(MAX_JSON_DEPTH + 2) + ']'.repeat(MAX_JSON_DEPTH + 2)],
  ])('keeps %s as one string', (_, text) => {
    expect(parseResultParts(text)).toEqual([text]);
  });
});
