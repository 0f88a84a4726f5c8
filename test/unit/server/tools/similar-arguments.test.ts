import { expect, test } from 'vitest';
import { listSimilarArguments } from '../../../../server/tools/inheritance/similar-arguments.ts';
import { createObjectSchema, STRING_SCHEMA } from '../../../support/openapi-documents.ts';

const createFlatSchema = (names: string[]) =>
  createObjectSchema(Object.fromEntries(names.map((name) => [name, STRING_SCHEMA])));

test.each([
  ['tenant_id', ['tenant', 'tenants', 'tenant_id__n', 'newTenantSlug'], ['id', 'site_id', 'maintenance']],
  ['org', ['organization_id', 'orgName'], ['or', 'forge']],
  ['id', ['_id'], ['site_id', 'idle']],
])('%s resembles %j, but not %j', (boundName, similarNames, otherNames) => {
  const schema = createFlatSchema([...similarNames, ...otherNames]);
  expect(listSimilarArguments(schema, [boundName])).toEqual(similarNames);
});

test('fields are found in objects, lists, variants and recursive references', () => {
  const schema = {
    ...createObjectSchema({
      filter: { anyOf: [STRING_SCHEMA, createFlatSchema(['customerId'])] },
      lines: { type: 'array', items: { $ref: '#/$defs/line' } },
    }),
    $defs: {
      line: createObjectSchema({ parent: { $ref: '#/$defs/line' }, customer: createFlatSchema(['id']) }),
    },
  };
  expect(listSimilarArguments(schema, ['customer_id'])).toEqual(
    expect.arrayContaining(['filter.customerId', 'lines[].customer']),
  );
});
