import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MASK } from '../../../../tool-runtime/relay/mask.ts';
import { getRunCount } from '../../../support/property-runs.ts';
import { readReply } from '../../../support/replies.ts';

const JSON_TYPE = 'application/json';
const ORDER = '{"name":"Café","card":"4242"}';
const encodeLatin1 = (text: string) => Buffer.from(text, 'latin1');
const encodeUtf16 = (text: string) => Buffer.from(text, 'utf16le');
const SHIFT_JIS_TOKYO = '\x93\x8c\x8b\x9e';
const GBK_BEIJING = '\xb1\xb1\xbe\xa9';

test.each<[string, string | undefined, string | Buffer]>([
  ['labelled as HTML', 'text/html; charset=UTF-8', ORDER],
  ['labelled as text', 'text/plain', ORDER],
  ['labelled as bytes', 'application/octet-stream', ORDER],
  ['labelled as a script', 'text/javascript', ORDER],
  ['without a label', undefined, ORDER],
  ['with an invalid label', 'json;;=', ORDER],
  ['with a repeated label', `${JSON_TYPE}; charset=latin1, ${JSON_TYPE}`, encodeLatin1(ORDER)],
  ['between blank lines', JSON_TYPE, `\r\n\r\n${ORDER}\r\n`],
  ['with escapes', JSON_TYPE, '{ "name": "Caf\\u00e9", "card": "4242" }'],
  ['with a UTF-8 mark', JSON_TYPE, `\ufeff${ORDER}`],
  ['with two UTF-8 marks', JSON_TYPE, `\ufeff\ufeff${ORDER}`],
  ['with a UTF-8 mark against its charset', `${JSON_TYPE}; charset=iso-8859-1`, `\ufeff${ORDER}`],
  ['with a UTF-16LE mark against its charset', `${JSON_TYPE}; charset=utf-8`, encodeUtf16(`\ufeff${ORDER}`)],
  ['with a UTF-16BE mark', undefined, encodeUtf16(`\ufeff${ORDER}`).swap16()],
  ['in declared UTF-16', `${JSON_TYPE}; charset=utf-16`, encodeUtf16(ORDER)],
  ['with a quoted charset', `${JSON_TYPE};Charset="ISO-8859-1"`, encodeLatin1(ORDER)],
  ['with an unknown charset', `${JSON_TYPE}; charset=utf8mb4`, ORDER],
  ['with an empty charset', `${JSON_TYPE}; charset=`, ORDER],
  ['after Gerrit’s prefix', JSON_TYPE, `)]}'\n${ORDER}`],
  ['after Angular’s prefix', JSON_TYPE, `)]}',\n${ORDER}`],
  ['after a loop', 'text/javascript', `for (;;);${ORDER}`],
  ['after Spring’s prefix', JSON_TYPE, `{} && ${ORDER}`],
  ['in a code block', 'text/plain', `\`\`\`json\n${ORDER}\n\`\`\``],
  ['in a JSONP call', 'application/javascript', `/**/ callback(${ORDER});`],
])('JSON %s is read, and mapped', async (_, type, body) => {
  expect(await readReply(body, { type })).toEqual({ state: 'succeeded', result: ORDER });
  expect((await readReply(body, { type, tool: { output: ['name'] } })).result).toBe('{"name":"Café"}');
});

test.each<[string, string | undefined, string | Buffer, string | undefined]>([
  ['JSON Lines', JSON_TYPE, '{"a":1}\r\n\r\n{"a":2}\r\n', '[{"a":1},{"a":2}]'],
  ['JSON Lines with carriage returns', undefined, '{"a":1}\r{"a":2}', '[{"a":1},{"a":2}]'],
  ['one line of NDJSON', 'application/x-ndjson', '{"a":1}\n', '[{"a":1}]'],
  ['a JSON sequence', 'application/json-seq', '\x1e{"a":1}\n\x1e{"a":2}\n', '[{"a":1},{"a":2}]'],
  [
    'Python’s NaN',
    JSON_TYPE,
    '{"a": NaN, "b": -Infinity, "c": "NaN"}',
    '{"a":"NaN","b":"-Infinity","c":"NaN"}',
  ],
  [
    'numeric keys',
    JSON_TYPE,
    '{"9": 1.10, "2": 12345678901234567890}',
    '{"9":1.10,"2":12345678901234567890}',
  ],
  ['markup in JSON', JSON_TYPE, '["<meta charset=latin1>é"]', '["<meta charset=latin1>é"]'],
  ['Shift_JIS', 'text/plain; charset=Shift_JIS', encodeLatin1(SHIFT_JIS_TOKYO), '東京'],
  ['GBK that is valid UTF-8', 'text/plain; charset=gbk', encodeLatin1('\xc3\xa9'), '茅'],
  ['ISO-2022-JP', 'text/plain; charset=iso-2022-jp', '\x1b$BEl5~\x1b(B', '東京'],
  ['GBK', 'text/csv; charset=gb2312', encodeLatin1(GBK_BEIJING), '北京'],
  ['Windows-1252 labelled as Latin-1', 'text/plain; charset=iso-8859-1', encodeLatin1('\x80 5'), '€ 5'],
  ['a meta charset', 'text/html', encodeLatin1(`<meta charset=shift_jis><p>${SHIFT_JIS_TOKYO}`), '東京'],
  [
    'a meta http-equiv',
    'text/html',
    encodeLatin1(`<meta http-equiv="Content-Type" content="text/html; charset=gbk"><p>${GBK_BEIJING}`),
    '北京',
  ],
  ['a header against a meta charset', 'text/html; charset=utf-8', '<meta charset=latin1><p>é', 'é'],
  [
    'an XML declaration',
    'application/xml',
    encodeLatin1('<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>'),
    '<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>',
  ],
  ['a page without a label', undefined, '<!-- cached -->\n<!DOCTYPE html><p>Hi', 'Hi'],
  ['an empty body', JSON_TYPE, '', undefined],
  ['a blank body', JSON_TYPE, '\ufeff \n', undefined],
])('%s is read', async (_, type, body, result) => {
  expect(await readReply(body, { type })).toEqual({ state: 'succeeded', result });
});

test.each([
  [JSON_TYPE, '[OK] saved'],
  [JSON_TYPE, '[1] saved'],
  [JSON_TYPE, '[2026-01-09 12:00] started'],
  [JSON_TYPE, '{name} was saved'],
  [JSON_TYPE, '"id","name"\n"1","Mug"'],
  ['text/plain', '1\n2\n'],
  ['text/plain', '["a"] is the answer'],
  ['text/plain', 'Use <b> for bold'],
  ['text/html', 'id;email\r\n1;Ada <ada@example.com>\r\n'],
  ['text/html', '<?xml version="1.0"?><order><b>1</b></order>'],
  ['application/vnd.ms-excel', 'id,name\n1,Mug'],
  ['application/octet-stream', 'id\tname\n1\tMug'],
  ['image/svg+xml', '<svg><text>Hi</text></svg>'],
])('text labelled %s is unchanged, and withheld under a mapping: %j', async (type, text) => {
  expect(await readReply(text, { type })).toEqual({ state: 'succeeded', result: text });
  expect(await readReply(text, { type, tool: { output: ['id'] } })).toEqual({
    state: 'failed',
    result: expect.stringContaining('withheld'),
  });
});

test.each([
  ['image/png', '\x89PNG\r\n\x1a\n'],
  ['application/octet-stream', '%PDF-1.7\n1 0 obj'],
  ['application/x-protobuf', '\x08\x96\x01\x12\x03Mug'],
  ['text/html', 'PK\x03\x04\0\0'],
])('a file labelled %s is replaced by a notice', async (type, bytes) => {
  expect((await readReply(encodeLatin1(bytes), { type })).result).toContain(`is a file (${type})`);
});

test('bytes that the encoding lacks are pointed out', async () => {
  expect(await readReply(encodeLatin1('\xc3\xa9 Caf\xe9'), { type: 'text/plain' })).toMatchObject({
    result: 'é Caf\ufffd',
    facts: { remark: expect.stringContaining('encoding') },
  });
});

test.each([
  ['{"a":{"9":1.10,"2":2},"b":1}', ['a'], '{"a":{"9":1.10,"2":2}}'],
  ['{"9":1,"5":1,"2":2}', ['9', '2'], '{"9":1,"2":2}'],
  ['{"a":{"__proto__":{"b":1}}}', ['a'], '{"a":{"__proto__":{"b":1}}}'],
  ['{"isLosslessNumber":true,"a":1,"b":2}', ['a'], '{"a":1}'],
  ['{"a\\"b":1,"c":2}', ['a"b'], '{"a\\"b":1}'],
])('mapping keeps the keys of %s exactly', async (body, output, result) => {
  expect(await readReply(body, { tool: { output } })).toEqual({ state: 'succeeded', result });
});

test('mapping reaches past the node and depth limits of a shortened result', async () => {
  const body = `{"deep":${'['.repeat(100)}${']'.repeat(100)},"list":[${'0,'.repeat(110_000)}0],"id":7}`;
  expect((await readReply(body, { tool: { output: ['id'] } })).result).toBe('{"id":7}');
});

test('an accordion keeps its headings', async () => {
  const html = '<html><h3><button>Can I return it?</button></h3><p>Yes</p><button>Close</button>';
  expect((await readReply(html)).result).toBe('### Can I return it?\n\nYes');
});

describe('broken JSON', () => {
  const BROKEN = { state: 'failed', result: expect.stringContaining('cut short') };

  test('every proper prefix of an object or an array is reported, whatever its label', async () => {
    const container = fc.oneof(
      fc.array(fc.jsonValue({ maxDepth: 2 })),
      fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })),
    );
    const type = fc.constantFrom(JSON_TYPE, 'text/html', undefined);
    await fc.assert(
      fc.asyncProperty(container, fc.constantFrom(0, 2), fc.nat(), type, async (value, indent, cut, type) => {
        const json = JSON.stringify(value, null, indent);
        expect(await readReply(json.slice(0, 1 + (cut % (json.length - 1))), { type })).toEqual(BROKEN);
      }),
      { seed: 1, numRuns: getRunCount(200) },
    );
  });

  test.each(['{"a":1}\n{"a":', `)]}'\n{"a"`, '{"a":1,}', '"Half a str'])('%j is reported', async (body) => {
    expect(await readReply(body, { type: JSON_TYPE })).toEqual(BROKEN);
    expect((await readReply(body, { type: JSON_TYPE, request: { method: 'POST' } })).state).toBe('unknown');
  });
});

describe('a long reply', () => {
  test('is whole up to 8 MB', async () => {
    const json = `["${'\\u6771'.repeat(1_200_000)}", "end"]`;
    expect((await readReply(json)).result === JSON.stringify(JSON.parse(json))).toBe(true);
  });

  test('says that its end is missing, and does not end in part of a secret', async () => {
    const secret = 'sk_live_0123456789';
    const { state, result, facts } = await readReply(`["${'x'.repeat(8_000_000 - 12)}${secret}"]`, {
      type: JSON_TYPE,
      secrets: [secret],
    });
    expect([state, result!.slice(-12), facts]).toEqual(['succeeded', 'x'.repeat(12), { isTruncated: true }]);
  });
});

test.each([
  [JSON_TYPE, '{"key":"\\u0073k_live\\u005f0123"}'],
  [JSON_TYPE, '{"body":"{\\"key\\":\\"\\\\u0073k_live_0123\\"}"}'],
  ['application/xml', '<key>&#115;k_live_012&#x33;</key>'],
  ['text/plain', 'key=%73k_live_0123'],
  ['text/html', '<p>&#115;k&lowbar;live_<wbr><b>0123</b>'],
  ['text/html', '<a href="/?key=sk%5Flive_0123">Link</a>'],
])('an escaped secret is masked in %s: %s', async (type, body) => {
  for (const status of [200, 400]) {
    const { result } = await readReply(body, { type, status, secrets: ['sk_live_0123'] });
    expect(result).toContain(MASK);
    expect(result).not.toContain('live');
  }
});
