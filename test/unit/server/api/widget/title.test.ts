import { expect, test } from 'vitest';
import { deriveTitle } from '../../../../../server/api/widget/title.ts';

test('a title collapses whitespace', () => {
  expect(deriveTitle('Blue\n\n mugs')).toBe('Blue mugs');
});

test('a title is truncated to 80 code points, without splitting a surrogate pair', () => {
  expect(deriveTitle(`a${'😀'.repeat(100)}`)).toBe(`a${'😀'.repeat(79)}`);
});
