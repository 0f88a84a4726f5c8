import { Ajv2020 } from 'ajv/dist/2020.js';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { TransactionDeferral } from '../../../../server/platform/deferral.ts';
import { createCheckQueue } from '../../../../server/tools/validation/check-queue.ts';
import { createArgumentChecker } from '../../../../server/tools/validation/argument-checker.ts';
import { createAbility, startAssistant } from '../../../support/assistant.ts';
import { COSTLY_CHECKS, createRows, listNames } from '../../../support/costly-inputs.ts';
import { createToolCallReply } from '../../../support/model.ts';

function createShutdownSignal() {
  const shutdown = new AbortController();
  onTestFinished(() => shutdown.abort());
  return shutdown.signal;
}

test.each(Object.entries(COSTLY_CHECKS))(
  '%s is rejected with a short message, from the visitor or the model',
  async (_, [inputSchema, args]) => {
    const { model, visit } = await startAssistant();
    const visitor = await visit({ abilities: [createAbility('check', { inputSchema })] });
    const errorMessage = await visitor.run('check', args).catch((error) => error.message);
    expect(errorMessage).toMatch(/400.*(invalid_args|slow_schema|invalid_schema)/);
    expect(errorMessage.length).toBeLessThan(3_000);

    model.enqueueReplies(createToolCallReply('check', args));
    await visitor.send('Go');
    await visitor.waitForReply('Done.');
    expect(model.getToolResults()).toEqual([expect.stringMatching(/^Not run/)]);
    expect(visitor.getCalls()).toEqual([]);
  },
);

test('long arguments report only their first error', async () => {
  const { visit } = await startAssistant();
  const [inputSchema, args] = COSTLY_CHECKS['300 required names in 20,000 rows'];
  const visitor = await visit({ abilities: [createAbility('check', { inputSchema })] });
  await expect(visitor.run('check', args)).rejects.toThrow("rows.0 must have required property 'n0'.");
});

test.each([0, 10_000])('a large schema still accepts valid arguments of %i characters', async (length) => {
  const { visit } = await startAssistant();
  const properties = Object.fromEntries(
    listNames(600).map((name) => [name, { type: 'string', minLength: 1 }]),
  );
  const visitor = await visit({ abilities: [createAbility('large', { inputSchema: { properties } })] });
  expect((await visitor.run('large', { n599: 'x'.repeat(length + 1) })).state).toBe('awaiting_visitor');
  await expect(visitor.run('large', { n599: '', padding: 'x'.repeat(length) })).rejects.toThrow(
    'invalid_args',
  );
});

test('one requester’s aborted check does not fail another requester’s check', async () => {
  const enqueueCheck = createCheckQueue(createShutdownSignal());
  const toCheck = ([schema, args]) => ({
    schemaText: JSON.stringify(schema),
    argsText: JSON.stringify(args),
  });
  const costly = toCheck(COSTLY_CHECKS['references that double their errors']);
  const order: string[] = [];
  const errorCodes = await Promise.all(
    [
      ['a', costly],
      ['a', costly],
      ['a', costly],
      ['b', toCheck([{}, {}])],
    ].map(async ([requester, check]) => {
      const result = await enqueueCheck(requester, check);
      order.push(requester);
      return result?.code;
    }),
  );
  expect(errorCodes).toEqual(['slow_schema', 'slow_schema', 'slow_schema', undefined]);
  expect(order).toEqual(['a', 'b', 'a', 'a']);
});

test('abilities over the definition length limit are found by search', async () => {
  const { model, visit } = await startAssistant();
  const inputSchema = { properties: { text: { type: 'string', description: 'x'.repeat(60_000) } } };
  const visitor = await visit({
    abilities: listNames(12).map((name) => createAbility(name, { inputSchema })),
  });
  model.enqueueReplies(createToolCallReply('search-tools', { query: 'n9' }));
  await visitor.send('Hello');
  await visitor.waitForReply('Done.');
  expect(JSON.stringify(model.requests[0].tools).length).toBeLessThan(40_000);
  expect(model.getToolNames(0)).not.toContain('n9');
  expect(model.getToolResults()[0]).toContain('n9');
  expect(model.getToolNames(1)).toContain('n9');
});

test('a request with too many JSON values is rejected with HTTP 413', async () => {
  const { visit } = await startAssistant();
  const inputSchema = { examples: createRows(20_000) };
  const visitor = await visit();
  visitor.state.page.abilities = listNames(3).map((name) => createAbility(name, { inputSchema }));
  await expect(visitor.send('Hi')).rejects.toThrow(/413.*more than 50000 JSON values/);
});

const key = fc.constantFrom('a', 'b', 'constructor');
const { schema: anySchema } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(
      {},
      { type: 'string' },
      { type: 'integer', minimum: 0 },
      { enum: [1, 'a', null] },
      { pattern: '^a' },
      { uniqueItems: true },
      { maxItems: 2 },
    ),
    fc.record(
      {
        properties: fc.dictionary(key, tie('schema')),
        required: fc.uniqueArray(key),
        additionalProperties: fc.boolean(),
      },
      { requiredKeys: ['properties'] },
    ),
    fc.dictionary(fc.constantFrom('items', 'contains', 'not', 'if', 'else'), tie('schema'), {
      minKeys: 1,
      maxKeys: 2,
    }),
    fc.dictionary(
      fc.constantFrom('anyOf', 'oneOf', 'allOf'),
      fc.array(tie('schema'), { minLength: 1, maxLength: 3 }),
      { minKeys: 1, maxKeys: 1 },
    ),
    fc.constant({ properties: { a: { $ref: '#' } } }),
  ),
}));
const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 1, -1, 0.5, 'a', 'b', 'a'.repeat(5_000)),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value')),
  ),
}));

test('on either thread and at any size, a check agrees with an unbounded validator', async () => {
  const signal = createShutdownSignal();
  const [createCheck, enqueueCheck] = [createArgumentChecker(signal), createCheckQueue(signal)];
  const outcomes = new Set<string>();

  async function checkWithReruns(schema, argsText: string) {
    const check = createCheck();
    for (;;) {
      try {
        check('requester', schema, argsText);
        return undefined;
      } catch (error) {
        if (!(error instanceof TransactionDeferral)) return error.code;
        await error.wait();
      }
    }
  }

  await fc.assert(
    fc.asyncProperty(anySchema, anyValue, async (inner, value) => {
      const schemaText = JSON.stringify({ properties: { b: inner } });
      const argsText = JSON.stringify({ b: value });
      const reference = new Ajv2020({
        strict: false,
        meta: false,
        validateSchema: false,
        ownProperties: true,
        allErrors: true,
        logger: false,
      });
      const expected = reference.validate(JSON.parse(schemaText), JSON.parse(argsText))
        ? undefined
        : 'invalid_args';
      expect(await checkWithReruns(JSON.parse(schemaText), argsText)).toBe(expected);
      expect((await enqueueCheck('requester', { schemaText, argsText }))?.code).toBe(expected);
      outcomes.add(`${expected} ${argsText.length > 4_000}`);
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(outcomes.size).toBe(4);
});
