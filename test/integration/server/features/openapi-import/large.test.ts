import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { createToolCallReply } from '../../../../support/model.ts';
import {
  createJsonBody,
  createObjectSchema,
  createOpenApiDocument,
  createParameter,
  createSchemaRef,
  STRING_SCHEMA,
} from '../../../../support/openapi-documents.ts';
import { startImporter } from '../../../../support/openapi.ts';

const AREAS =
  'north south east west harbour airport desert island valley forest city river lake coast hill'.split(' ');
const RESOURCES =
  'device rack cable site tenant circuit prefix cluster contact module socket panel tunnel provider invoice'.split(
    ' ',
  );

/** 225 resources with five operations each. */
const paths = AREAS.flatMap((area) =>
  RESOURCES.flatMap((resource) => {
    const createOperation = (verb: string, overrides = {}) => ({
      operationId: `${verb}_${area}_${resource}`,
      summary: `${verb} ${resource} objects in the ${area}`,
      ...overrides,
    });
    const requestBody = createJsonBody(createSchemaRef('Thing'));
    const parameters = RESOURCES.map((name) => createParameter('query', `${name}_id`));
    return [
      [
        `/${area}/${resource}`,
        { get: createOperation('list', { parameters }), post: createOperation('create', { requestBody }) },
      ],
      [
        `/${area}/${resource}/{id}`,
        {
          get: createOperation('show'),
          put: createOperation('update', { requestBody }),
          delete: createOperation('delete'),
        },
      ],
    ];
  }),
);
const components = {
  schemas: { Thing: createObjectSchema({ name: STRING_SCHEMA, parent: createSchemaRef('Thing') }) },
};
const DOCUMENT = stringify(createOpenApiDocument(Object.fromEntries(paths), { components }), {
  aliasDuplicateObjects: false,
});

test(
  'a chat is served during a large import, and can then search for and call an imported tool',
  { timeout: 120_000 },
  async () => {
    const { importDocument, model, visit, api } = await startImporter();
    const concurrentVisitor = await visit();
    const importing = importDocument(DOCUMENT);
    await concurrentVisitor.send('Hello');
    await concurrentVisitor.waitForReply('Done.');
    expect(model.getToolNames()).toEqual([]);
    const { added, skipped } = await importing;
    expect([added.length, skipped]).toEqual([1_125, []]);

    const visitor = await visit();
    model.enqueueReplies(
      createToolCallReply('search-tools', { query: 'show harbour invoice' }),
      createToolCallReply('shop_show_harbour_invoice', { id: '7' }),
      'Here it is.',
    );
    await visitor.send('How much were we charged?');
    await visitor.waitForReply('Here it is.');
    expect(model.getToolNames(1)).not.toContain('shop_show_harbour_invoice');
    expect(model.getToolResults(2)[0]).toContain('shop_show_harbour_invoice');
    expect(model.getToolNames(2)).toContain('shop_show_harbour_invoice');
    expect(api.received).toMatchObject([{ method: 'GET', url: '/harbour/invoice/7' }]);

    model.enqueueReplies(
      createToolCallReply('search-tools', { query: 'delete harbour invoice' }),
      'I can’t.',
    );
    await visitor.send('Delete the harbour invoice');
    await visitor.waitForReply('I can’t.');
    // DELETE operations are imported disabled.
    expect(JSON.stringify(model.requests)).not.toContain('shop_delete');
  },
);
