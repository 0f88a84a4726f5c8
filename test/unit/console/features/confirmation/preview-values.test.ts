import { expect, test } from 'vitest';
import {
  setPreviewArgument,
  suggestPreview,
  toPreviewConfig,
  toPreviewValues,
} from '../../../../../console/features/confirmation/preview-values.ts';
import { listArgumentInputs } from '../../../../../console/forms/arguments.ts';

const createInputs = (required: string[]) =>
  listArgumentInputs({
    properties: {
      ...Object.fromEntries(required.map((name) => [name, { type: 'string' }])),
      limit: { type: 'integer' },
    },
    required,
  });

test.each<[string, string[], string[], object]>([
  [
    'get_issue',
    ['owner', 'repoName'],
    ['repo_name', 'owner', 'limit'],
    { owner: '{{owner}}', repoName: '{{repo_name}}' },
  ],
  ['get_invoice', ['id'], ['customer_id', 'invoiceId'], { id: '{{invoiceId}}' }],
  ['invoices_retrieve', ['id'], ['invoice_id'], { id: '{{invoice_id}}' }],
  ['get_invoice', ['id'], ['id', 'invoice_id'], { id: '{{invoice_id}}' }],
  ['get_invoice', ['id'], ['customer_id'], {}],
  ['get_customer_invoice', ['id'], ['customer_id', 'invoice_id'], {}],
])('%s with %j, for a call with %j, defaults to %j', (toolName, required, callNames, expected) => {
  expect(toPreviewConfig(suggestPreview(toolName, createInputs(required), callNames)).args).toEqual(expected);
});

test.each<[string, string, object]>([
  ['limit', '5', { id: 7, limit: 5 }],
  ['limit', '{{count}}', { id: 7, limit: '{{count}}' }],
  ['id', '8', { id: '8' }],
  ['id', '', {}],
])('setting %s to %j types it by the schema, and keeps the other values', (name, text, expected) => {
  const values = toPreviewValues({ tool: 'get_invoice', args: { id: 7 }, fields: [] });
  const input = createInputs(['id']).find((candidate) => candidate.name === name)!;
  expect(toPreviewConfig({ ...values, args: setPreviewArgument(values.args, input, text) }).args).toEqual(
    expected,
  );
});
