import { createHash, randomUUID } from 'node:crypto';
import { SignJWT } from 'jose';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { startShop, type RunningShop } from '../../../demo-site/start.ts';

let shop: RunningShop;
beforeEach(async () => {
  shop = await startShop();
});
afterEach(() => shop.close());

const computeDigest = (text: string) => createHash('sha256').update(text).digest('base64url');

/** Sends a refund request as the Syncanix server would. `omittedHeader` is removed from it. */
async function postRefund({
  order = 1042,
  amount,
  call = randomUUID(),
  claims = {},
  secret = '',
  omittedHeader = '',
}: Record<string, any> = {}) {
  const url = `${shop.url}/api/refunds`;
  const body = JSON.stringify({ order_id: order, reason: 'Damaged', amount });
  const exp = Math.floor(Date.now() / 1000) + 60;
  const intent = await new SignJWT({
    htm: 'POST',
    htu: url,
    body: computeDigest(body),
    sub: 'customer',
    jti: call,
    exp,
    ...claims,
  })
    .setProtectedHeader({ alg: 'HS256' })
    .sign(Buffer.from(secret || shop.secrets.signing));
  const headers = new Headers({
    Authorization: `Bearer ${shop.secrets.apiKey}`,
    'Content-Type': 'application/json',
    'Idempotency-Key': call,
    'Syncanix-Intent': intent,
  });
  if (omittedHeader) headers.delete(omittedHeader);
  const response = await fetch(url, { method: 'POST', headers, body });
  return { status: response.status, ...(await response.json()) };
}

const RECEIPT = { status: 201, order: 1042, refunded: '$86.00', reason: 'Damaged' };

test.each([
  ['no API key', { omittedHeader: 'Authorization' }, 401, /API key/],
  ['no intent', { omittedHeader: 'Syncanix-Intent' }, 401, /Intent header is missing/],
  ['no idempotency key', { omittedHeader: 'Idempotency-Key' }, 400, /Idempotency-Key/],
  ['an intent signed with another secret', { secret: 'another secret' }, 401, /signature/],
  ['an expired intent', { claims: { exp: 1 } }, 401, /exp/],
  ['an intent that never expires', { claims: { exp: undefined } }, 401, /exp/],
  ['an intent for a guest', { claims: { sub: undefined } }, 401, /sub/],
  ['an intent for another method', { claims: { htm: 'GET' } }, 403, /htm/],
  ['an intent for another URL', { claims: { htu: 'https://shop.example/api/refunds' } }, 403, /htu/],
  ['an intent for another body', { claims: { body: computeDigest('{}') } }, 403, /body/],
  ['an intent for another call', { claims: { jti: 'another' } }, 403, /jti/],
  ['an intent for another customer', { claims: { sub: 'pro' } }, 404, /no order 1042/],
])('a refund with %s is rejected, and refunds nothing', async (_, overrides, status, error) => {
  expect(await postRefund(overrides)).toEqual({ status, error: expect.stringMatching(error) });
  expect(await postRefund()).toEqual(RECEIPT);
});

test('a repeated call gets its receipt again, and a new call for that order is rejected', async () => {
  const call = randomUUID();
  expect(await Promise.all([postRefund({ call }), postRefund({ call })])).toEqual([RECEIPT, RECEIPT]);
  expect(await postRefund()).toMatchObject({ status: 409 });
});

test('an idempotency key can’t be reused for another order', async () => {
  const call = randomUUID();
  await postRefund({ call });
  expect(await postRefund({ call, order: 1041 })).toMatchObject({ status: 422 });
});

test('partial refunds never add up to more than the order’s total', async () => {
  expect(await postRefund({ amount: 80.1 })).toMatchObject({ status: 201, refunded: '$80.10' });
  expect(await postRefund({ amount: 6 })).toEqual({ status: 409, error: expect.stringContaining('$5.90') });
  expect(await postRefund()).toMatchObject({ status: 201, refunded: '$5.90' });
});
