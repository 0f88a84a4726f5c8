// What can't be compared with real curl on a loopback mock. The rest is in test/fixtures/curl.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { CurlError } from '../../../../../console/features/curl/notes.ts';
import { parseCurl } from '../../../../../console/features/curl/parse.ts';
import { planTool } from '../../../../../console/features/curl/plan.ts';
import { DEFAULT_CHOICES } from '../../../../../console/features/curl/values.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

const ORIGIN = 'https://api.example.com';

test.each([
  ['api.example.com/a', 'scheme', { url: `${ORIGIN}/a` }],
  [`-X put ${ORIGIN}`, 'method-case', { method: 'PUT' }],
  [`'${ORIGIN}/a b?q=c d'`, 'url-normalized', { url: `${ORIGIN}/a%20b?q=c%20d` }],
  [`${ORIGIN} \\\r\n  -H "X-A: 1" \\ \r\n  -X PUT`, 'repaired', { method: 'PUT', headers: { 'X-A': '1' } }],
  [`\u00a0${ORIGIN}\u00a0-X\u00a0PUT`, 'repaired', { method: 'PUT', url: ORIGIN }],
  [`--aws-sigv4 aws:amz --proxy http://proxy.example ${ORIGIN}`, 'unsupported-option', { url: ORIGIN }],
  [`${ORIGIN} -F a=1 -H 'Content-Type: multipart/related'`, 'content-type', { method: 'POST' }],
])('curl %j has the note %s', (args, code, request) => {
  const curl = parseCurl(`curl ${args}`);
  expect(curl.request).toMatchObject(request);
  expect(curl.notes.map((note) => note.code).filter((other) => other !== 'default-header')).toEqual([code]);
});

test('each style of placeholder becomes a parameter', () => {
  expect(parseCurl(`curl '${ORIGIN}:8443/:a/<b>/$CD/{{d}}/{e}/\${f}/{{user.id}}'`).request.url).toBe(
    `${ORIGIN}:8443/{a}/{b}/{CD}/{d}/{e}/{f}/{user.id}`,
  );
});

test('any input becomes a plan, or is refused with a code', async () => {
  const word = fc.oneof(
    fc.string(),
    fc.constantFrom(
      ...'-H -d -u -G -F -T -b --json --url --data-urlencode -- - @- %zz ^" {{a}} $A <<E'.split(' '),
    ),
    fc.constantFrom(ORIGIN, `${ORIGIN}/{`, 'https://%:@[', '\\\n', String.raw`$'a=\ud800'`),
  );
  await fc.assert(
    fc.property(fc.array(word), (words) => {
      try {
        expect(planTool(parseCurl(`curl ${words.join(' ')}`), DEFAULT_CHOICES).request.url).toMatch(
          /^https?:/,
        );
      } catch (error) {
        if (!(error instanceof CurlError)) throw error;
      }
    }),
    { seed: 1, numRuns: getRunCount(1_000) },
  );
});
