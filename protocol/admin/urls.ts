import { z } from 'zod';

export const HttpUrl = z.url({ protocol: /^https?$/, error: 'Must be an http or https URL' });

export const Origin = z
  .string()
  .trim()
  .pipe(HttpUrl)
  .refine((url) => !url.includes('*'), 'Name each origin in full, such as https://shop.example.com')
  .transform((url) => new URL(url).origin)
  .pipe(z.string());

/** A URL without userinfo, for a field that is stored and displayed unmasked. */
export const PlainUrl = HttpUrl.max(4_000).refine(
  (url) => !/^https?:\/*[^/?#]*@/i.test(url),
  'Leave the user name and password out of the URL',
);
