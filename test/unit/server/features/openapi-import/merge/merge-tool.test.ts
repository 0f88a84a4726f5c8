import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { HttpTool } from '../../../../../../protocol/tools/http.ts';
import {
  computeDocumentDigest,
  computeFieldDigests,
} from '../../../../../../server/features/openapi-import/merge/digests.ts';
import { mergeImportedTool } from '../../../../../../server/features/openapi-import/merge/merge-tool.ts';
import { splitRequest } from '../../../../../../server/features/openapi-import/merge/request-fields.ts';
import { STRING_SCHEMA } from '../../../../../support/openapi-documents.ts';
import { getRunCount } from '../../../../../support/property-runs.ts';

const BASE_URL = 'https://api.example.com/v1';
const NEW_BASE_URL = 'https://new.example.com/api/v2';
const USER_ID = '{{user.id}}';

/** A tool as the converter makes it: each placeholder is an argument, whose schema `schemas` may give. */
function createTool(fields: object = {}, request: object = {}, schemas: object = {}) {
  const fullRequest = { method: 'GET', url: `${BASE_URL}/orders`, ...request };
  const names = JSON.stringify(fullRequest).match(/(?<=\{)\w+(?=\})/g) ?? [];
  const properties = Object.fromEntries(names.map((name) => [name, schemas[name] ?? STRING_SCHEMA]));
  return HttpTool.parse({
    kind: 'http',
    title: 'List orders',
    description: 'Lists orders.',
    permission: 'read',
    inputSchema: { type: 'object', properties, additionalProperties: false },
    request: fullRequest,
    ...fields,
  });
}

const getOperation = ({ request }: HttpTool) =>
  `${request.method} ${request.url.replace(BASE_URL, '').replace(NEW_BASE_URL, '')}`;

/** Merges `imported` into `current`, which was imported as `base`. Release 0.1.0 stored three digests and no more. */
function mergeTools(
  { base = createTool(), current = base, imported = base }: Record<string, HttpTool>,
  {
    access = {},
    referencedArguments = [] as string[],
    isOldRecord = false,
    sharedBaseUrl = BASE_URL,
    hasBaseUrlOption = true,
  } = {},
) {
  const digest = computeDocumentDigest(base);
  const record = isOldRecord
    ? { digest: digest.split('.').slice(0, 3).join('.') }
    : { digest, fieldDigests: computeFieldDigests(splitRequest(base, BASE_URL)) };
  return mergeImportedTool(
    { tool: current, record: { operation: getOperation(base), ...record }, sharedBaseUrl, hasBaseUrlOption },
    { operation: getOperation(imported), tool: imported, converted: imported },
    { access, referencedArguments },
  );
}

const listArguments = ({ inputSchema }: HttpTool) => Object.keys(inputSchema!.properties as object).sort();

describe('texts and settings', () => {
  test('takes a field that only the document changed, and keeps one that only the owner changed', () => {
    const tools = { current: createTool({ title: 'Edited' }), imported: createTool({ description: 'New.' }) };
    expect(mergeTools(tools)).toMatchObject({
      tool: { title: 'Edited', description: 'New.', enabled: true },
      hasConflict: false,
    });
  });

  test.each([
    ['Updated', true],
    ['Edited', false],
  ])('keeps the owner’s title if the document changes it to %j (hasConflict: %s)', (title, hasConflict) => {
    const merged = mergeTools({ current: createTool({ title: 'Edited' }), imported: createTool({ title }) });
    expect(merged).toMatchObject({ tool: { title: 'Edited' }, hasConflict });
  });

  test('a tool that was imported without tags takes the document’s tags and title', () => {
    const imported = createTool({ tags: ['Sales'], title: 'Orders' });
    expect(mergeTools({ imported }, { isOldRecord: true })).toMatchObject({
      tool: { tags: ['Sales'], title: 'Orders' },
      hasConflict: false,
    });
  });

  test('a new method resets the permission and the mode, raises weak mode rules and disables the tool', () => {
    const createRules = (...modes: string[]) => modes.map((mode) => ({ when: { signedIn: true }, mode }));
    const current = createTool({ mode: 'auto', modeRules: createRules('auto', 'staff') });
    const imported = createTool({ permission: 'delete' }, { method: 'DELETE' });
    expect(mergeTools({ current, imported })).toMatchObject({
      tool: { permission: 'delete', mode: null, enabled: false, modeRules: createRules('visitor', 'staff') },
      offReason: 'method_changed',
    });
  });

  test.each([
    ['no credential', createTool(), {}, undefined],
    ['a forwarded token', createTool({ forwardToken: true }), {}, 'origin_changed'],
    [
      'a token that the same import starts to forward',
      createTool(),
      { forwardToken: true },
      'origin_changed',
    ],
    ['an inline credential', createTool({}, { headers: { 'X-Api-Key': 'k3y' } }), {}, 'origin_changed'],
  ])('a new origin for a tool with %s', (_, current, access, offReason) => {
    const imported = createTool({}, { url: `${NEW_BASE_URL}/orders` });
    const merged = mergeTools({ current, imported }, { access });
    expect([merged.offReason, merged.tool.enabled]).toEqual([offReason, !offReason]);
  });

  test('adding a connection disables the tool, and removing one does not', () => {
    const isEnabledAfter = (before: string | null, connection: string | null) =>
      mergeTools({ current: createTool({ connection: before }) }, { access: { connection } }).tool.enabled;
    expect([isEnabledAfter(null, 'key'), isEnabledAfter('key', null)]).toEqual([false, true]);
  });
});

describe('the request', () => {
  const headers = { 'X-Store': 'north' };

  test.each([false, true])('an added header and a new base URL both hold (old record: %s)', (isOldRecord) => {
    const current = createTool({}, { headers, verbatim: true });
    const imported = createTool({}, { url: `${NEW_BASE_URL}/orders` });
    expect(mergeTools({ current, imported }, { isOldRecord })).toMatchObject({
      tool: { request: { url: `${NEW_BASE_URL}/orders`, headers, verbatim: true }, enabled: true },
      hasConflict: false,
    });
  });

  test.each([false, true])('an edited path moves to the new base URL (old record: %s)', (isOldRecord) => {
    const current = createTool({}, { url: `${BASE_URL}/users/${USER_ID}/orders` });
    const imported = createTool({}, { url: `${NEW_BASE_URL}/orders` });
    expect(mergeTools({ current, imported }, { isOldRecord }).tool.request.url).toBe(
      `${NEW_BASE_URL}/users/${USER_ID}/orders`,
    );
  });

  test.each([false, true])(
    'a tool on another host stays, and is reported (old record: %s)',
    (isOldRecord) => {
      const current = createTool({}, { url: 'https://replica.example.com/v1/orders' });
      for (const imported of [createTool(), createTool({}, { url: `${NEW_BASE_URL}/orders` })])
        expect(mergeTools({ current, imported }, { isOldRecord })).toMatchObject({
          tool: current,
          hasConflict: true,
        });
    },
  );

  test('a host that a catalog file gave to the import and its tool is no edit', () => {
    const sharedBaseUrl = 'https://production.example.com';
    const current = createTool({}, { url: `${sharedBaseUrl}/orders` });
    const imported = createTool({}, { url: `${NEW_BASE_URL}/orders` });
    expect(mergeTools({ current, imported }, { sharedBaseUrl }).tool).toEqual(imported);
  });

  test.each([false, true])(
    'the host of an import’s only tool stays as edited (old record: %s)',
    (isOldRecord) => {
      const sharedBaseUrl = 'https://replica.example.com';
      const current = createTool({}, { url: `${sharedBaseUrl}/orders` });
      expect(mergeTools({ current }, { sharedBaseUrl, hasBaseUrlOption: false, isOldRecord }).tool).toEqual(
        current,
      );
    },
  );

  test('with an old record, a request that both have changed is moved, kept and reported', () => {
    const current = createTool({}, { headers });
    const imported = createTool({}, { url: `${NEW_BASE_URL}/orders`, query: { page: '{{page}}' } });
    const { tool, hasConflict } = mergeTools({ current, imported }, { isOldRecord: true });
    expect([tool.request, hasConflict]).toEqual([{ ...current.request, url: imported.request.url }, true]);
  });

  test('the owner’s and the document’s changes to different parameters all hold', async () => {
    const change = fc.constantFrom('none', 'add', 'remove', 'edit');
    const changes = fc.array(fc.tuple(fc.constantFrom('owner', 'document'), change), { maxLength: 9 });
    await fc.assert(
      fc.asyncProperty(changes, async (parameterChanges) => {
        const createVersion = (...authors: string[]) => {
          const [request, schemas] = [{ method: 'POST', headers: {}, query: {}, body: {} }, {}];
          for (const [index, [author, kind]] of parameterChanges.entries()) {
            const isApplied = authors.includes(author);
            if (kind === (isApplied ? 'remove' : 'add')) continue;
            request[['headers', 'query', 'body'][index % 3]!][`field${index}`] = `{{arg${index}}}`;
            if (isApplied && kind === 'edit') schemas[`arg${index}`] = { type: 'integer' };
          }
          return createTool({}, request, schemas);
        };
        const { tool, hasConflict } = mergeTools({
          base: createVersion(),
          current: createVersion('owner'),
          imported: createVersion('document'),
        });
        expect([tool, hasConflict]).toEqual([createVersion('owner', 'document'), false]);
      }),
      { numRuns: getRunCount(100), seed: 1 },
    );
  });

  test.each([
    ['still has it', { customer: '{{customer}}', page: '{{page}}' }, ['page'], undefined],
    ['renames it', { customer_id: '{{customer_id}}' }, ['customer_id'], 'argument_missing'],
  ])(
    'a parameter stays bound to the visitor if the document %s',
    (_, query, expectedArguments, offReason) => {
      const merged = mergeTools({
        base: createTool({}, { query: { customer: '{{customer}}' } }),
        current: createTool({}, { query: { customer: USER_ID } }),
        imported: createTool({}, { query }, { customer: { type: 'integer' } }),
      });
      expect(merged.tool.request.query.customer).toBe(USER_ID);
      expect([listArguments(merged.tool), merged.offReason]).toEqual([expectedArguments, offReason]);
    },
  );

  test('an edited body is kept whole if the document’s is no longer an object', () => {
    const createPost = (body: unknown) => createTool({}, { method: 'POST', body });
    const current = createPost({ owner: USER_ID, note: '{{note}}' });
    const base = createPost({ owner: '{{owner}}', note: '{{note}}' });
    const { tool, hasConflict } = mergeTools({ base, current, imported: createPost('{{body}}') });
    expect([tool.request, listArguments(tool), hasConflict]).toEqual([current.request, ['note'], true]);
  });
});

describe('a renamed parameter', () => {
  const createVetTool = (name: string, fields = {}, request = {}, schemas = {}) =>
    createTool(fields, { url: `${BASE_URL}/vets/{${name}}`, ...request }, schemas);
  const [base, imported] = [createVetTool('id'), createVetTool('vetId')];
  const modeRules = [{ when: { not: { arg: 'id', op: 'exists' } }, mode: 'staff' }];
  const quotas = [{ scope: 'user', windowMinutes: 60, sumArgument: 'id', max: 5 }];

  test('takes its new name if nothing refers to it', () => {
    const [fields, request] = [{ mode: 'staff' }, { headers: { 'X-Store': 'north' } }];
    const { tool } = mergeTools({ base, current: createVetTool('id', fields, request), imported });
    expect(tool).toEqual(createVetTool('vetId', fields, request));
  });

  test.each([
    ['a mode rule', createVetTool('id', { modeRules }), []],
    ['a quota', createVetTool('id', { quotas }), []],
    ['the question', createVetTool('id', { confirm: 'Book {{id}}?' }), []],
    ['a header', createVetTool('id', {}, { headers: { 'X-Vet': '{{id}}' } }), []],
    ['an edited schema', createVetTool('id', {}, {}, { id: { enum: ['7'] } }), []],
    ['a bound argument', base, ['id']],
  ])('keeps its name if %s refers to it', (_, current, referencedArguments) => {
    for (const isOldRecord of [false, true])
      expect(mergeTools({ base, current, imported }, { referencedArguments, isOldRecord }).tool).toEqual(
        current,
      );
  });

  test('does not hand its mode rule to a body field that takes its name', () => {
    const createPut = (name: string, bodyName: string, fields = {}) =>
      createVetTool(name, fields, { method: 'PUT', body: { id: `{{${bodyName}}}` } });
    const current = createPut('id', 'body_id', { modeRules });
    const tools = { base: createPut('id', 'body_id'), current, imported: createPut('vetId', 'id') };
    expect(mergeTools(tools).tool).toEqual(current);
  });

  test.each([
    ['a new parameter takes its name', base, createVetTool('vetId', {}, { query: { id: '{{id}}' } })],
    [
      'it is in the query',
      createTool({}, { query: { id: '{{id}}' } }),
      createTool({}, { query: { vet: '{{vet}}' } }),
    ],
  ])('disables a tool with a mode rule if %s', (_, before, after) => {
    const current = HttpTool.parse({ ...before, modeRules });
    expect(mergeTools({ base: before, current, imported: after })).toMatchObject({
      tool: { enabled: false },
      offReason: 'argument_missing',
    });
  });
});
