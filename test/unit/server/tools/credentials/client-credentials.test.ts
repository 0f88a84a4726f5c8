import { expect, test } from 'vitest';
import { clientCredentialsSource } from '../../../../../server/tools/credentials/client-credentials.ts';
import { sendTokenRequest } from '../../../../../server/tools/credentials/tokens/token-request.ts';
import type { Tokens } from '../../../../../server/tools/credentials/tokens/token-source.ts';

const SECRET = 'se-cr_et+1/2=';
type Endpoint = (authorization: string | null, form: URLSearchParams) => Response;

async function requestFrom(endpoint: Endpoint, previousTokens?: Tokens) {
  let requestCount = 0;
  const result = await sendTokenRequest(
    clientCredentialsSource,
    {
      connection: {
        type: 'oauth2',
        in: 'header',
        field: 'Authorization',
        origins: [],
        tokenUrl: 'https://login.example.com/token',
        clientId: 'my-client',
      },
      secret: SECRET,
      previousTokens,
      async fetch(input, init) {
        requestCount++;
        const request = new Request(input, init);
        return endpoint(request.headers.get('authorization'), new URLSearchParams(await request.text()));
      },
    },
    new AbortController().signal,
  );
  return { result, requestCount };
}

test.each<[string, (...request: Parameters<Endpoint>) => boolean]>([
  ['basic', (authorization) => authorization === `Basic ${btoa('my-client:se-cr_et%2B1%2F2%3D')}`],
  ['literal-basic', (authorization) => authorization === `Basic ${btoa(`my-client:${SECRET}`)}`],
  ['body', (authorization, form) => !authorization && form.get('client_secret') === SECRET],
])('a provider that takes only %s is detected once', async (authMethod, isAuthenticated) => {
  const endpoint: Endpoint = (...request) =>
    isAuthenticated(...request)
      ? Response.json({ access_token: 'a' })
      : Response.json({ error: 'invalid_request' }, { status: 400 });
  const { result } = await requestFrom(endpoint);
  expect(result).toMatchObject({ accessToken: 'a', authMethod });
  expect(await requestFrom(endpoint, result as Tokens)).toEqual({ result, requestCount: 1 });
});

test.each([
  [{ expires_in: 60 }, 60],
  [{ expires_in: '3599' }, 3599],
  [{}, 900],
  [{ expires_in: null }, 900],
  [{ expires_in: 0 }, 900],
  [{ expires_in: 'never' }, 900],
  [{ expires_in: 5, scope: ['read'], id_token: 'not.a.jwt' }, 5],
])('the reply %j gives a lifetime of %d s', async (fields, expiresInSeconds) => {
  const { result } = await requestFrom(() => Response.json({ access_token: 'a', ...fields }));
  expect(result).toMatchObject({ accessToken: 'a', expiresInSeconds });
});

test.each<[Endpoint, string, number]>([
  [() => Response.json({ error: 'invalid_scope' }, { status: 400 }), 'answered 400 (invalid_scope).', 1],
  [() => new Response('', { status: 429 }), 'answered 429.', 1],
  [() => new Response('<h1>Sign in</h1>'), 'answered 200, but not with an access token in JSON.', 3],
  [() => Response.json({ access_token: 'a\nb' }), 'can’t be sent in a header.', 1],
  [() => Response.json({ error: `${'x'.repeat(465)}${SECRET}` }, { status: 500 }), 'x•••••••…', 1],
])('failure %# is described for the owner', async (endpoint, message, requestCount) => {
  expect(await requestFrom(endpoint)).toMatchObject({
    result: { message: expect.stringContaining(message) },
    requestCount,
  });
});
