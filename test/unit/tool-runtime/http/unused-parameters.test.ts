import { expect, test } from 'vitest';
import { HttpTool } from '../../../../protocol/tools/http.ts';
import { listUnusedParameters } from '../../../../tool-runtime/http/unused-parameters.ts';

const BODY = { text: 'As pasted' };

test.each([
  ['a written body', { body: BODY }, ['title']],
  ['a body as text', { body: '{"title": "{title}"}' }, ['title']],
  ['a DELETE with a body', { method: 'DELETE', body: BODY }, ['title']],
  ['the automatic body', {}, []],
  ['an empty body', { body: '{}' }, []],
  ['the automatic query', { method: 'GET' }, []],
  ['a nested placeholder', { body: { items: ['Re: {{ title }}'] } }, []],
  ['a placeholder in the path', { url: '/issues/{title}', body: BODY }, []],
  ['a placeholder in the query', { query: { q: '{{title}}' }, body: BODY }, []],
  ['a placeholder in a header', { headers: { Slug: '{{title}}' }, body: BODY }, []],
  ['an invalid request', { body: { text: '{{missing}}' } }, []],
])('the unused parameters with %s', (_, request, expected) => {
  const tool = HttpTool.parse({
    kind: 'http',
    description: 'Files an issue.',
    parameters: [{ name: 'title' }],
    request: { method: 'POST', url: '/issues', ...request },
  });
  expect(listUnusedParameters(tool)).toEqual(expected);
});
