import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { isCredential } from '../../../tool-runtime/credentials/detect.ts';
import { maskRecord } from '../../../tool-runtime/credentials/records.ts';
import { MASK } from '../../../tool-runtime/relay/mask.ts';
import { restoreCredentials } from '../../../server/tools/credentials/restore-credentials.ts';
import { getRunCount } from '../../support/property-runs.ts';

const KEY = 'q7Zt4Xw9Lm2Rb8Vc5Nd1Hs6K';
const buildJwt = (payload: object) =>
  [{ alg: 'HS256' }, payload, 'signature']
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');

test.each([
  ['Authorization', 'Bearer abc'],
  ['X-Api-Key', 'letmein'],
  ['PRIVATE-TOKEN', 'abc123'],
  ['Ocp-Apim-Subscription-Key', 'abc123'],
  ['X-RapidAPI-Key', 'abc123'],
  ['client_secret', 'correct horse'],
  ['auth[password]', 'hunter2'],
  ['key', KEY],
  ['key', 'my-secret-key'],
  ['appid', '0f3a9c1e7b5d2468'],
  ['code', `${KEY}==`],
  ['Cookie', 'lang=en; session=abc'],
  ['Authorization', `Token ${KEY}:{{user.id}}`],
  ['X-Custom', `Bearer ${KEY}`],
  ['X-Custom', `sk-proj-${KEY}`],
  ['X-Honeycomb-Team', KEY],
  ['X-Vercel-Protection-Bypass', KEY],
  ['access_code', KEY],
  ['ak', KEY],
  ['X-Shopify-Storefront-Access-Token', `shpat_${KEY}`],
  ['X-Custom', `sk_live_${KEY}`],
  ['X-Custom', buildJwt({ role: 'service_role' })],
  ['database', 'postgres://app:hunter2@db.example.com/shop'],
])('%s: %s is a credential', (name, value) => {
  expect(isCredential(name, value)).toBe(true);
});

test.each([
  ['key', 'PROJ-1'],
  ['key', 'PLATFORM-12345'],
  ['key', 'summer-sale-2026-banner'],
  ['key', 'customer.createdAt'],
  ['key', '{key}'],
  ['api_key', '{{api_key}}'],
  ['api_key', ''],
  ['Authorization', 'Bearer {{token}}'],
  ['Authorization', 'Token token={{token}}'],
  ['Cookie', 'lang=en; session={{session}}'],
  ['code', 'SUMMER2026'],
  ['token', 'USDC'],
  ['fromToken', 'ETH'],
  ['category', 'sk-hynix-memory-modules-ddr5'],
  ['plan', 'Basic Plan2026x'],
  ['X-Shopify-Storefront-Access-Token', KEY],
  ['x-publishable-api-key', `pk_${KEY}`],
  ['pageToken', KEY],
  ['project_key', KEY],
  ['max_tokens', '100'],
  ['author', 'ada'],
  ['customer', `cus_${KEY}`],
  ['X-Atlassian-Token', 'no-check'],
  ['key', `pk_live_${KEY}`],
  ['apikey', buildJwt({ role: 'anon' })],
])('%s: %s is not a credential', (name, value) => {
  expect(isCredential(name, value)).toBe(false);
});

test.each([
  ['webhooks', `https://hooks.slack.com/services/T000/B000/${MASK}`, 'abcdefgh'],
  ['webhooks', `https://hooks.zapier.com/hooks/catch/123456/${MASK}/`, 'bq2xyz'],
  ['webhooks', `https://ops.example.com/hooks/syncanix/${MASK}?source=assistant`, KEY],
  ['webhooks', `https://ops.example.com/hook?t=${MASK}`, KEY],
  ['webhooks', `https://ops.example.com/hook?${MASK}`, KEY],
  ['mcpServers', `https://mcp.example.com/s/${MASK}/mcp`, '3f2a9c1e-7b5d-4468-9a0c-5d1e8f7b6a42'],
  ['apis', `https://api.example.com/openapi.json?token=${MASK}`, 'abc123'],
  ['apis', `https://maker.ifttt.com/trigger/order/with/key/${MASK}`, KEY],
  ['apis', `https://mainnet.infura.io/v3/${MASK}`, KEY],
  ['apis', `https://api.example.com/${MASK}`, `orders;apikey=${KEY}`],
  ['apis', `https://${MASK}@api.example.com/v1`, 'ada:hunter2'],
])('in %s, %s is masked and restored', (collection, maskedUrl, secret) => {
  const stored = { url: maskedUrl.replace(MASK, secret) };
  expect(maskRecord(collection, stored)).toEqual({ url: maskedUrl });
  for (const url of [maskedUrl, new URL(maskedUrl).href])
    expect(restoreCredentials(collection, { url }, stored)).toEqual(stored);
});

test('record ids in a tool’s URL stay visible', () => {
  const tool = {
    request: { url: `https://sheets.example.com/v4/spreadsheets/${KEY}/values/{range}?key=PROJ-1` },
  };
  expect(maskRecord('tools', tool)).toEqual(tool);
});

test.each([
  '/api/products/sk-ii-facial-treatment-essence',
  `https://api.github.com/repos/ada/react-hooks/commits/${KEY}`,
])('%s holds no credential', (url) => {
  expect(maskRecord('tools', { request: { url } })).toEqual({ request: { url } });
});

const buildRequests = (secret: string) => [
  { url: `https://api.example.com/{id}?a=1&api_key=${secret}&b={b}` },
  { url: `https://hooks.slack.com/services/T000/B000/${secret}` },
  { headers: { Accept: 'text/csv', 'X-Api-Key': secret } },
  { query: { page: '{{page}}', access_token: secret } },
  { body: { auth: [{ password: secret }], note: '{{note}}' } },
  { body: `{ "amount": {{amount}}, "client_secret": "${secret}" }` },
  { body: `grant_type=refresh&client_secret=${secret}&scope={{scope}}` },
  { body: `<Login><s:Password type="text">${secret}</s:Password><Id>{{id}}</Id></Login>` },
  { body: `<Login apiKey="${secret}"/>` },
];

test('only the credential in a request is masked, and restored only for its origin', async () => {
  const addOrigin = (request: object) => ({ request: { url: 'https://api.example.com/', ...request } });
  const expected = buildRequests(MASK).map(addOrigin);
  await fc.assert(
    fc.property(fc.stringMatching(/^[a-z]\d[\w-]{6,40}$/), (secret) => {
      for (const [index, stored] of buildRequests(secret).map(addOrigin).entries()) {
        const masked = maskRecord('tools', stored);
        expect(masked).toEqual(expected[index]);
        expect(maskRecord('tools', masked)).toEqual(masked);
        expect(restoreCredentials('tools', masked, stored)).toEqual(stored);
        const moved = { request: { ...masked.request, url: masked.request.url.replace('.com', '.org') } };
        expect(() => restoreCredentials('tools', moved, stored)).toThrow('none is stored');
      }
    }),
    { seed: 1, numRuns: getRunCount(50) },
  );
});

test('a value that embeds a credential is masked whole', () => {
  const body = { query: `{ orders(apiKey: "${KEY}") { id } }`, notify: `https://example.com/hook/${KEY}` };
  expect(maskRecord('tools', { request: { url: '/', body } }).request.body).toEqual({
    query: MASK,
    notify: MASK,
  });
});

test('a mask is rejected if it was edited, or matches either of two credentials', () => {
  const stored = { url: 'https://example.com/?token=first&token=second' };
  for (const search of [`token=${MASK}`, `token=${MASK}x&token=${MASK}`])
    expect(() => restoreCredentials('webhooks', { url: `https://example.com/?${search}` }, stored)).toThrow(
      'url: The credential is masked',
    );
});

test('maskRecord accepts a value of any shape', async () => {
  const request = fc.record({ url: fc.jsonValue(), headers: fc.jsonValue(), body: fc.jsonValue() });
  await fc.assert(
    fc.property(fc.oneof(fc.jsonValue(), fc.record({ url: fc.string(), request })), (record) => {
      expect(() => maskRecord('tools', record)).not.toThrow();
    }),
    { seed: 1 },
  );
});

test.each(['flag', 'o:tag=1', '$top=1', 'first+name=Ada'])('a form that starts with %s is masked', (pair) => {
  const record = { request: { url: 'https://a.example/', body: `${pair}&client_secret=${KEY}` } };
  expect(maskRecord('tools', record).request.body).toBe(`${pair}&client_secret=${MASK}`);
});
