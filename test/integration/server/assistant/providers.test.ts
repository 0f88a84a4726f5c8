import { describe, expect, test } from 'vitest';
import { createAbility, closeAfterTest, startAssistant } from '../../../support/assistant.ts';
import { sendJson, startBackend } from '../../../support/http.ts';
import { createToolCallReply } from '../../../support/model.ts';
import { waitUntil } from '../../../support/wait.ts';

const PORTABLE_NAME = /^[a-zA-Z_][\w-]{0,63}$/;

const nonPortableSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  definitions: { folder: { type: 'object', properties: { parent: { $ref: '#/definitions/folder' } } } },
  type: 'object',
  properties: {
    count: { type: 'number', exclusiveMinimum: 0 },
    either: { anyOf: [{ type: 'string' }, { oneOf: [{ type: 'integer' }, { type: 'boolean' }] }] },
    anything: { type: 'array' },
    mixed: { enum: ['a', 1, null] },
    from: { $ref: '#/definitions/folder' },
    to: { $ref: '#/definitions/folder' },
  },
  anyOf: [{ required: ['count'] }, { properties: { extra: { type: 'string' } }, required: ['extra'] }],
};
const invalidSchema = {
  properties: { a: { type: 'wrong', enum: 7, items: 3 }, b: { $ref: 'https://example.invalid/b' }, c: null },
  required: 'a',
};

describe.each([
  ['openai', (body) => body.tools.map((tool) => tool.parameters)],
  ['anthropic', (body) => body.tools.map((tool) => tool.input_schema)],
  ['google', (body) => body.tools[0].functionDeclarations.map((tool) => tool.parametersJsonSchema)],
  ['compatible', (body) => body.tools.map((tool) => tool.function.parameters)],
])('the request to %s', (provider, extractSchemas) => {
  async function captureFirstRequest() {
    const backend = closeAfterTest(await startBackend((_, response) => sendJson(response, {}, 400)));
    const keys = { OPENAI_API_KEY: 'k', ANTHROPIC_API_KEY: 'k', GOOGLE_GENERATIVE_AI_API_KEY: 'k' };
    const { visit } = await startAssistant({
      env: { ...keys, SYNCANIX_MODEL: `${provider}:some-model`, SYNCANIX_MODEL_URL: backend.url },
    });
    const visitor = await visit({
      abilities: [
        createAbility('awkward', { inputSchema: nonPortableSchema }),
        createAbility('broken', { inputSchema: invalidSchema }),
      ],
    });
    await visitor.send('Hi');
    await visitor.waitForNotice('model_failed');
    return JSON.parse(backend.received[0].body);
  }

  test('has only portable schemas, and opts out of OpenAI storage', async () => {
    const body = await captureFirstRequest();
    const [schema, repaired] = extractSchemas(body);
    expect(JSON.stringify([schema, repaired])).not.toMatch(/\$schema|\$ref|oneOf|allOf|wrong/);
    expect(schema).not.toHaveProperty('anyOf');
    expect(schema.properties.extra).toEqual({ type: 'string' });
    expect(schema.properties.either.anyOf).toHaveLength(3);
    expect(schema.properties.anything.items.anyOf).toContainEqual({ type: 'string' });
    expect(schema.properties.to).toEqual({ type: 'object', properties: { parent: { type: 'object' } } });
    expect(schema.properties.count).toEqual(
      provider === 'google'
        ? { type: 'number', description: '(exclusiveMinimum: 0)' }
        : { type: 'number', exclusiveMinimum: 0 },
    );
    expect(body.store).toBe(provider === 'openai' ? false : undefined);
  });
});

test('arguments are checked against the original schema, and an invalid schema blocks only its own tool', async () => {
  const { model, visit } = await startAssistant();
  const visitor = await visit({
    abilities: [
      createAbility('awkward', { inputSchema: nonPortableSchema }),
      createAbility('broken', { inputSchema: invalidSchema }),
    ],
  });
  model.enqueueReplies({
    calls: [{ name: 'awkward', args: { count: 0 } }, { name: 'awkward' }, { name: 'broken' }],
  });
  await visitor.send('Go');
  await visitor.waitForReply('Done.');
  expect(model.getToolResults()).toEqual([
    expect.stringContaining('count must be > 0'),
    expect.stringContaining('anyOf'),
    expect.stringContaining('schema can’t be used'),
  ]);
  expect(visitor.getCalls()).toEqual([]);
});

test('non-portable names of tools and parameters get aliases that map back', async () => {
  const { model, visit } = await startAssistant();
  const text = { type: 'string' };
  const inputSchema = {
    properties: { 'sent<': text, 'sent>': text, filter: { type: 'object', properties: { 'ids[]': text } } },
  };
  const visitor = await visit({
    abilities: [createAbility('mail.find', { inputSchema }), createAbility('mail_find')],
  });
  model.enqueueReplies(({ tools: [{ function: tool }] }) => {
    const [before, after] = Object.keys(tool.parameters.properties);
    const [ids] = Object.keys(tool.parameters.properties.filter.properties);
    for (const name of [tool.name, before, after, ids]) expect(name).toMatch(PORTABLE_NAME);
    return createToolCallReply(tool.name, { [before]: 'May', [after]: 'March', filter: { [ids]: '7' } });
  });
  await visitor.send('Go');
  expect(await waitUntil(() => visitor.getCalls()[0])).toMatchObject({
    tool: 'mail.find',
    args: { 'sent<': 'May', 'sent>': 'March', filter: { 'ids[]': '7' } },
  });
  expect(new Set(model.getToolNames()).size).toBe(2);
});

test('long imported names that differ in their last character get distinct aliases that map back', async () => {
  const { model, admin, visit } = await startAssistant();
  const names = ['a', 'b'].map((last) => `${'s'.repeat(20)}_${'t'.repeat(59)}${last}`);
  for (const name of names)
    await admin.put(`/tools/${name}`, {
      kind: 'mcp',
      description: name,
      inputSchema: {},
      url: '/mcp',
      remoteName: name.slice(21),
    });
  const visitor = await visit();
  model.enqueueReplies(({ tools }) => ({ calls: tools.map((tool) => ({ name: tool.function.name })) }));
  await visitor.send('Go');
  await waitUntil(() => visitor.getCalls().length === 2);
  expect(visitor.getCalls().map((call) => call.tool)).toEqual(names);
  expect(model.getToolNames()).toEqual([
    expect.stringMatching(PORTABLE_NAME),
    expect.stringMatching(PORTABLE_NAME),
  ]);
});
