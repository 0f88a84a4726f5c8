import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCatalogFile } from '../../../../../server/features/catalog-file/parse.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

const parseTool = (fields: string, variables: Record<string, string>) =>
  parseCatalogFile(`tools:\n  a: ${fields}`, variables).content.tools!.a;

test('any value stays text, in every YAML quoting style', async () => {
  const file = [
    'tools:',
    '  a:',
    '    title: ${A}',
    '    tags: [${A}, \'${A}\', "<${A}>"]',
    '    description: |',
    '      ${A}${A}',
  ].join('\n');
  const fragments = fc.constantFrom('\n', ': ', '"', "'", ' #', ']', '$&', '${B}', '$${A}', '42', 'no', '*a');
  const property = fc.property(fc.array(fc.oneof(fragments, fc.string())), (parts) => {
    const value = parts.join('');
    expect(parseCatalogFile(file, { A: value }).content).toEqual({
      tools: { a: { title: value, tags: [value, value, `<${value}>`], description: `${value}${value}\n` } },
    });
  });
  await fc.assert(property, { seed: 3, numRuns: getRunCount(60) });
});

test('a value gets the type of its field, and in an untyped field quotes keep it text', () => {
  const fields = `
    enabled: \${ON}
    timeoutMs: '\${COUNT}'
    permission: \${PERMISSION}
    rule: { claim: seats, op: lt, value: \${COUNT} }
    request:
      headers: { X-Store: \${COUNT} }
      body: { count: \${COUNT}, text: '\${COUNT}', postcode: \${POSTCODE}, isLive: \${ON} }`;
  expect(parseTool(fields, { ON: 'false', COUNT: '50', PERMISSION: 'READ', POSTCODE: '01234' })).toEqual({
    enabled: false,
    timeoutMs: 50,
    permission: 'read',
    rule: { claim: 'seats', op: 'lt', value: 50 },
    request: {
      headers: { 'X-Store': '50' },
      body: { count: 50, text: '50', postcode: '01234', isLive: false },
    },
  });
});

test('each unresolved reference is reported at its own line, and one in a comment is ignored', () => {
  const file = [
    '# ${IN_COMMENT}',
    'tools:',
    '  ${SET}:',
    '    description: |',
    '      First line',
    '      ${UNSET}',
    '    title: ${SET:-default} ${toString}',
  ].join('\r\n');
  expect(() => parseCatalogFile(file, { SET: 'a' })).toThrow(
    /^Line 3: .*key.*\nLine 6: .*UNSET is not set.*\$\$\{UNSET\}\.\nLine 7: .*modifier.*\nLine 7: .*toString is not set.*$/,
  );
});

test('an escaped reference and a template placeholder stay text', () => {
  expect(parseTool('{ confirm: "$${A} ${{amount}} $A" }', { A: 'value' })).toEqual({
    confirm: '${A} ${{amount}} $A',
  });
});

test('a file of format 1 is read literally, with a note for each variable that is set', () => {
  const { content, notes } = parseCatalogFile(
    'syncanix: 1\ntools:\n  a:\n    description: ${HOME} $${UNSET}\n    request:\n      query:\n        ${KEY}: a',
    { HOME: '/home' },
  );
  expect(content.tools).toEqual({
    a: { description: '${HOME} $${UNSET}', request: { query: { '${KEY}': 'a' } } },
  });
  expect(notes).toEqual([expect.stringMatching(/^Line 4: \$\{HOME\} is kept as text/)]);
});
