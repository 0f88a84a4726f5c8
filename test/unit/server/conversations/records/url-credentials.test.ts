import { expect, test } from 'vitest';
import {
  maskNestedUrlCredentials,
  maskUrlCredentials,
} from '../../../../../server/conversations/records/url-credentials.ts';

test.each([
  ['https://ci.example.com/run?job=7&token=hunter2hunter2', 'https://ci.example.com/run?job=7&token=••••••'],
  [
    'See [it](https://example.com/a#access_token=hunter2).',
    'See [it](https://example.com/a#access_token=••••••).',
  ],
  ['https://hooks.slack.com/services/T01/B02/q7Zt4Xw9', 'https://hooks.slack.com/services/T01/B02/••••••'],
  ['/files/1?X-Amz-Signature=9f2c4e7a1b8d3f60', '/files/1?X-Amz-Signature=••••••'],
  ['https://example.com/?pw=ab', 'https://example.com/?pw=••'],
])('masks the credential in %s', (text, expected) => {
  expect(maskUrlCredentials(text)).toBe(expected);
});

test.each([
  'https://example.com/alice/billing/commit/76fa18ce65a95be2926f59d4529c00a3e34452ec',
  'https://example.com/search?q=token&page=2&sort_key=name#L10',
  'Is 100% of it paid?total=%',
])('keeps %s', (text) => {
  expect(maskUrlCredentials(text)).toBe(text);
});

test('masks a URL at any depth', () => {
  expect(maskNestedUrlCredentials([{ urls: ['/a?token=hunter2'], count: 1 }])).toEqual([
    { urls: ['/a?token=••••••'], count: 1 },
  ]);
});
