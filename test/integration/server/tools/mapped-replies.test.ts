import { expect, test, vi } from 'vitest';
import { getDefaultErrorOutput } from '../../../../tool-runtime/replies/error-output.ts';
import { sendJson } from '../../../support/http.ts';
import { startWithApi, waitForCallEnd } from '../../../support/tools.ts';

test('an error’s message passes the default error mapping, and without one `output` applies', async () => {
  const { saveTool, visit } = await startWithApi((_, response) =>
    sendJson(response, { message: 'No such order', trace: 'private' }, 404),
  );
  const output = ['id'];
  await saveTool('order', { output, errorOutput: getDefaultErrorOutput(output) });
  await saveTool('strict', { output });
  const visitor = await visit();
  const getResult = async (name: string) => (await waitForCallEnd(visitor, await visitor.run(name))).result;
  expect(await getResult('order')).toBe('The API answered with status 404.\n{"message":"No such order"}');
  expect(await getResult('strict')).toMatch(/^The API answered with status 404.\nThe reason is withheld/);
});

test('a reply is charged by the work of reading it, however short its result is', async () => {
  const { server, saveTool, visit } = await startWithApi(({ url }, response) =>
    url === '/page'
      ? response.end(`<html>${'<i></i>'.repeat(500)}Hi`)
      : sendJson(response, { id: 1, padding: 'x'.repeat(200_000) }),
  );
  await saveTool('page', { url: '/page' });
  await saveTool('order', { output: ['id'] });
  const visitor = await visit();
  const charge = vi.spyOn(server.services.pacer, 'charge');
  for (const [name, result] of [
    ['page', 'Hi'],
    ['order', '{"id":1}'],
  ] as const) {
    charge.mockClear();
    expect(await waitForCallEnd(visitor, await visitor.run(name))).toMatchObject({ result });
    expect(Math.max(...charge.mock.calls.map(([, points]) => points))).toBeGreaterThanOrEqual(20);
  }
});
