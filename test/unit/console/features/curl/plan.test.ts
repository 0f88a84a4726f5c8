import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { listTypedCredentialFields } from '../../../../../console/features/connections/request-record.ts';
import { parseCurl } from '../../../../../console/features/curl/parse.ts';
import { planTool, type CurlPlan } from '../../../../../console/features/curl/plan.ts';
import { listRequestValues, type ValueRole } from '../../../../../console/features/curl/values.ts';
import {
  EMPTY_PARAMETER,
  toRequestRecord,
  toToolFormValues,
} from '../../../../../console/features/editor/form-values.ts';
import { buildPatchFromCurl } from '../../../../../console/features/editor/from-curl.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

const ORIGIN = 'https://api.example.com';
const SECRET = 'q7Zt4Xw9Lm2Rb8Vc';

/** `roles` is keyed by field name, and `inputs` by placeholder name. */
function planCommand(
  args: string,
  {
    roles = {},
    inputs = {},
    asVisitor = false,
  }: { roles?: Record<string, ValueRole>; inputs?: Record<string, string>; asVisitor?: boolean } = {},
): CurlPlan {
  const curl = parseCurl(`curl ${args}`);
  const values = listRequestValues(curl);
  return planTool(curl, {
    roles: Object.fromEntries(values.map(({ id, name, defaultRole }) => [id, roles[name] ?? defaultRole])),
    inputs: Object.fromEntries(values.map(({ id }) => [id, inputs])),
    asVisitor,
  });
}

test.each([
  ['-u api:YOUR_API_KEY', 'password', 'secret'],
  ['-u ada', 'password', 'secret'],
  [`-H 'Authorization: Token xxxx'`, 'Authorization', 'secret'],
  [`-H 'X-Api-Key: your-api-key'`, 'X-Api-Key', 'secret'],
  [`--url-query 'key={key}'`, 'key', 'secret'],
  [`--url-query 'key={issue}'`, 'key', 'parameter'],
  [`--url-query 'page_token=$PAGE_TOKEN'`, 'page_token', 'parameter'],
  ['-H "X-Store: $STORE_ID"', 'X-Store', 'parameter'],
])('with %s, %s is a placeholder for a %s', (args, name, defaultRole) => {
  const value = listRequestValues(parseCurl(`curl ${ORIGIN} ${args}`)).find((other) => other.name === name);
  expect([value?.defaultRole, value?.pastedText]).toEqual([defaultRole, undefined]);
});

test('the owner chooses the role of each value', () => {
  const headers = ['X-A: one', 'X-B: two', 'X-C: three', 'X-D: $STORE', `X-Api-Key: ${SECRET}`];
  const plan = planCommand(`'${ORIGIN}/?a={a}&b=,' ${headers.map((header) => `-H '${header}'`).join(' ')}`, {
    roles: {
      'X-A': 'secret',
      'X-B': 'secret',
      'X-C': 'parameter',
      'X-D': 'fixed',
      'X-Api-Key': 'fixed',
      a: 'fixed',
    },
    inputs: { STORE: '7', a: 'x&y' },
  });
  expect(plan.connection).toEqual({ type: 'headers', headers: { 'X-A': 'one', 'X-B': 'two' } });
  expect(plan.request.headers).toEqual({ 'X-C': '{{X_C}}', 'X-D': '7', 'X-Api-Key': SECRET });
  expect(plan.request.url).toBe(`${ORIGIN}/?a=x%26y&b=,`);
  expect(plan.publicValues).toEqual([SECRET]);
});

test('a replaced token keeps its scheme', () => {
  const plan = planCommand(`${ORIGIN} -H 'Authorization: Bearer sample'`, {
    inputs: { Authorization: SECRET },
  });
  expect(plan.connection).toEqual({ type: 'bearer', token: SECRET });
});

test.each([
  [
    'one that detection would not mask',
    `${ORIGIN}?tenant=north -u a:b`,
    { roles: { tenant: 'secret' as const } },
  ],
  ['a repeat of a header’s', `${ORIGIN}/${SECRET} -H 'X-Api-Key: ${SECRET}'`, {}],
  ['one in a body that a browser sends', `${ORIGIN} -b a=1 -d token=${SECRET}`, { asVisitor: true }],
])('a secret is reported as exposed: %s', (_, args, choices) => {
  expect(planCommand(args, choices).exposedSecrets).toHaveLength(1);
});

test('a request from the visitor’s browser has no pasted session', () => {
  const args = `'${ORIGIN}/cart?a=1' -b id=1 -e ${ORIGIN} -H 'X-CSRF-Token: c' -H 'X-Client: a'`;
  const { request, connection, notes } = planCommand(args, { asVisitor: true });
  expect([request.url, request.headers, connection]).toEqual(['/cart', { 'X-Client': 'a' }, undefined]);
  expect(notes).toContainEqual({ code: 'visitor-session', subjects: ['X-CSRF-Token', 'Referer', 'Cookie'] });
});

test('a second command removes the parameters that only the first one used', () => {
  const typedValues = { ...toToolFormValues(), parameters: [{ ...EMPTY_PARAMETER, name: 'typed' }] };
  const values = {
    ...typedValues,
    ...buildPatchFromCurl(typedValues, planCommand(`${ORIGIN}/:a/:b`), '', true),
  };
  const { parameters } = buildPatchFromCurl(values, planCommand(`${ORIGIN}/:b/:c`), '', true);
  expect(parameters?.map(({ name }) => name)).toEqual(['typed', 'b', 'c']);
});

test('no secret is lost, or stored in a draft, for any combination of locations', async () => {
  const options = [
    `-H 'X-API-Key: ${SECRET}0'`,
    `-H 'PRIVATE-TOKEN: ${SECRET}1'`,
    `-b session=${SECRET}2`,
    `--oauth2-bearer ${SECRET}3`,
    `--url-query access_token=${SECRET}4`,
    `--url-query apiKey=${SECRET}5`,
    `--url-query +password=${SECRET}6,`,
    `-d client_secret=${SECRET}7`,
  ];
  await fc.assert(
    fc.property(fc.shuffledSubarray(options, { minLength: 1 }), (args) => {
      const plan = planCommand(`${ORIGIN} ${args.join(' ')}`);
      expect(plan.exposedSecrets).toEqual([]);
      expect(JSON.stringify([plan.request, plan.connection]).split(SECRET)).toHaveLength(args.length + 1);
      const values = { ...toToolFormValues(), ...buildPatchFromCurl(toToolFormValues(), plan, 'api', true) };
      const unstoredFields = listTypedCredentialFields('tools', toRequestRecord(values));
      const storedValues = Object.entries(values).filter(([field]) => !unstoredFields.includes(field));
      expect(JSON.stringify(storedValues)).not.toContain(SECRET);
    }),
    { seed: 1, numRuns: getRunCount(300) },
  );
});

test('a note names each placeholder that curl would send as written, and no shell variable', () => {
  const { notes } = planCommand(`"${ORIGIN}/orders/:id?store=$STORE_ID" --json '{"text": "5 $USD"}'`);
  expect(notes).toContainEqual({ code: 'guessed-placeholder', subjects: ['id', 'USD'] });
});
