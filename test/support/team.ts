import type { BrowserContext } from '@playwright/test';
import type { Role } from '../../protocol/admin/team.ts';
import { createAdminClient } from './server.ts';

export const PASSWORD = 'a long enough password';
export const getLinkToken = (link: string): string => new URL(link).hash.split('=')[1];

/** An admin API client with a cookie jar. `request` resolves to `{ status, body, headers }`. */
export function createCookieClient(url: string) {
  const cookies = new Map<string, string>();
  async function sendRequest(method: string, path: string, body?: unknown, headers: object = {}) {
    const response = await fetch(`${client.url}/api${path}`, {
      method,
      headers: { cookie: [...cookies].map((pair) => pair.join('=')).join('; '), ...headers },
      body: body === undefined ? undefined : JSON.stringify(body),
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      if (value) cookies.set(name, value);
      else cookies.delete(name);
    }
    return { status: response.status, headers: response.headers, body: await response.json() };
  }
  const client = { url, cookies, request: sendRequest };
  return client;
}

/** Invites a member, or signs in if `email` already is one. Resolves to their signed-in cookie client. */
export async function joinTeam(
  { url }: { url: string },
  role: Role = 'owner',
  email = `${role}@example.com`,
) {
  const client = createCookieClient(url);
  const invitationResponse = await createAdminClient(url).request('POST', '/team/invitations', {
    role,
    email,
  });
  const { status, body } = await (invitationResponse.status === 409
    ? client.request('POST', '/session', { email, password: PASSWORD })
    : client.request('POST', '/links/accept', {
        token: getLinkToken(invitationResponse.body.url),
        password: PASSWORD,
      }));
  if (status !== 200)
    throw new Error(`Sign-in as ${email} failed with status ${status}: ${JSON.stringify(body)}`);
  return Object.assign(client, { member: body.member });
}

/** Signs a browser in to the console. */
export async function signIn(context: BrowserContext, server: { url: string }, role?: Role, email?: string) {
  const { cookies, member } = await joinTeam(server, role, email);
  await context.addCookies(
    [...cookies].map(([name, value]) => ({
      name,
      value,
      url: server.url,
      httpOnly: true,
      sameSite: 'Strict',
    })),
  );
  return member;
}
