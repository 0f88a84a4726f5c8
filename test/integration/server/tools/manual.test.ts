// Runs the examples in the manual against a server.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { sendJson } from '../../../support/http.ts';
import { createMcpTool, createMockMcpServer } from '../../../support/mcp.ts';
import { waitForCallEnd, createParameters, startWithApi } from '../../../support/tools.ts';

const listCodeBlocks = (page: string, language: string) =>
  [
    ...readFileSync(`docs/${page}.md`, 'utf8').matchAll(
      new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'),
    ),
  ].map(([, code]) => code);

/** Runs the page's `jose` example in a child process, and returns the value of `expression` after it. */
async function runJoseExample(page: string, expression: string, env: object) {
  const code = listCodeBlocks(page, 'js').find((example) => example.includes("'jose'"));
  const args = ['--input-type=module', '-e', `${code}console.log(JSON.stringify(await ${expression}))`];
  return JSON.parse((await promisify(execFile)(process.execPath, args, { env: { ...env } })).stdout);
}

test('the documented commands connect an API and an MCP server', async () => {
  const mcp = createMockMcpServer([createMcpTool('findStock')]);
  const { api, server } = await startWithApi((request, response) =>
    request.url === '/mcp'
      ? mcp.handleRequest(request, response)
      : sendJson(response, { status: 'sent', card: '4242' }),
  );
  const script = ['tools', 'mcp-servers']
    .flatMap((page) => listCodeBlocks(page, 'sh'))
    .join('')
    .replaceAll('https://shop.example.com', api.url);
  let output = '';
  for (const [, method, path, body] of script.matchAll(/^api (\w+) (\S+)(?: '([^']*)')?/gm))
    output += JSON.stringify(await server.admin[method.toLowerCase()](path, body && JSON.parse(body)));
  expect(api.received[0]).toMatchObject({
    url: '/orders/1042?customer=ada',
    headers: { authorization: 'Bearer your-api-key' },
  });
  expect(output).toContain(`"modelSees":${JSON.stringify('{"status":"sent"}')}`);
  expect(output).toContain('"added":["depot_find_stock"]');
});

test('the token from the documented example is accepted, and the intent of its call verifies', async () => {
  const { api, saveTool, server, visit } = await startWithApi(undefined, {
    env: { SYNCANIX_SIGNING_SECRET: 'a-signing-secret-of-32-characters' },
  });
  await saveTool('refund', {
    method: 'POST',
    parameters: createParameters('why'),
    rule: { scopes: ['orders'] },
  });
  const visitor = await visit({
    identity: await runJoseExample('identity', "syncanixToken(7, 'orders')", server.env),
  });
  const { id } = await waitForCallEnd(visitor, await visitor.run('refund', { why: 'Broken' }));

  const [{ method, url, headers, body }] = api.received;
  const verifyIntent = (sentBody: string) =>
    runJoseExample(
      'tools',
      `verifyIntent(...${JSON.stringify([headers['syncanix-intent'], method, api.url + url, sentBody])})`,
      server.env,
    );
  expect(await verifyIntent(body)).toEqual({ user: '7', call: id });
  await expect(verifyIntent('{}')).rejects.toMatchObject({
    stderr: expect.stringContaining('Error: The intent is for another request'),
  });
});
