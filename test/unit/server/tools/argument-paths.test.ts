import { expect, test } from 'vitest';
import { HttpTool } from '../../../../protocol/tools/http.ts';
import { listToolArguments } from '../../../../server/tools/inheritance/argument-paths.ts';

const withBody = (type: string, body: unknown) => ({
  headers: { 'Content-Type': type },
  body,
  verbatim: true,
});

test.each([
  { body: { org: '{{company}}' } },
  { body: '{"org": "{{company}}"}' },
  { url: '/orders?org={company}' },
  withBody('application/json', '{"org": {{company}}}'),
  withBody('application/x-www-form-urlencoded', 'a=1&org={{company}}'),
  withBody('multipart/form-data', '[{"org": "{{company}}"}]'),
])('a bound name covers the argument that fills its field in %j', (request) => {
  const tool = HttpTool.parse({
    kind: 'http',
    description: '-',
    parameters: [{ name: 'company' }],
    request: { method: 'POST', url: '/orders', ...request },
  });
  expect(listToolArguments(tool)).toEqual([{ name: 'company', aliases: ['company', 'org'] }]);
});
