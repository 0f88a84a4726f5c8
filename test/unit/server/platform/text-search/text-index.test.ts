import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fuseRankings } from '../../../../../server/platform/text-search/rank-fusion.ts';
import { extractTerms, splitWords } from '../../../../../server/platform/text-search/terms.ts';
import { createTextIndex, type QueryTerm } from '../../../../../server/platform/text-search/text-index.ts';
import { getRunCount } from '../../../../support/property-runs.ts';

/** Each document is its own text. */
function createIndex(texts: string[] = []) {
  const index = createTextIndex<string, 'text'>({
    fields: { text: { weight: 1, lengthNormalization: 0.75 } },
    compareDocuments: (a, b) => (a < b ? -1 : 1),
  });
  const addText = (text: string) => index.add(text, { text: extractTerms(text) });
  for (const text of texts) addText(text);
  const findHits = (query: string, matching?: QueryTerm['matching'], limit = 10) =>
    index.search({ terms: extractTerms(query).map((term) => ({ term, matching })), limit });
  const findTexts = (...args: Parameters<typeof findHits>) =>
    findHits(...args).map(({ document }) => document);
  return { index, addText, findHits, findTexts };
}

test.each([
  ['getHTTPStatus list_order-items URLs', 'get http status list order items urls'],
  ['Ｏｒｄｅｒ１２ größeÄndern', 'order12 größe ändern'],
  ['取消订单API', '取消 订单 api'],
  ['注文をキャンセル', '注文 を キャンセル'],
  ['मेरा आदेश', 'मेरा आदेश'],
])('splits %s', (text, words) => {
  expect(splitWords(text).join(' ')).toBe(words);
});

test.each([
  ['cancelled orders', 'Cancel an order', 'Print an invoice'],
  ['subscripton', 'Renew a subscription', 'Print an invoice'],
  ['STRASSE', 'Straße ändern', 'Rechnung drucken'],
  ['Bestellungen', 'Bestellung stornieren', 'Rechnung drucken'],
  ['Rechnung', 'Kundenrechnungen auflisten', 'Bestellung stornieren'],
  ['Bestellnummer', 'Bestellung anzeigen', 'Rechnung drucken'],
  ['devoluciones', 'Crear una devolución', 'Imprimir una factura'],
  ['мои заказы', 'Список заказов', 'Печать счёта'],
  ['ההזמנות שלי', 'ביטול הזמנה', 'הדפסת חשבונית'],
  ['والطلبات', 'إلغاء الطَّلَب', 'طباعة الفاتورة'],
  ['주문을 취소해 주세요', '주문 취소', '송장 인쇄'],
  ['我想取消我的订单', '取消订单', '打印发票'],
  ['注文をキャンセルしたい', '注文のキャンセル', '請求書の印刷'],
  ['ฉันต้องการยกเลิกคำสั่งซื้อ', 'ยกเลิกคำสั่งซื้อ', 'พิมพ์ใบแจ้งหนี้'],
])('"%s" finds "%s"', (query, expected, unrelated) => {
  expect(createIndex([unrelated, expected]).findTexts(query)).toEqual([expected]);
});

test('an exact match outranks a rarer form, and a shared ending is not a form', () => {
  const { findTexts } = createIndex(['hook one', 'hook two', 'webhook three', 'latest']);
  expect(findTexts('hook')).toEqual(['hook one', 'hook two', 'webhook three']);
  expect(findTexts('test')).toEqual([]);
});

test('exact matching ignores forms, and prefix matching completes a term', () => {
  const { findTexts } = createIndex(['Kundenrechnung']);
  expect(findTexts('Rechnung', 'exact')).toEqual([]);
  expect(findTexts('ku', 'exact')).toEqual([]);
  expect(findTexts('ku', 'prefix')).toEqual(['Kundenrechnung']);
});

test('a weight of 0 excludes a document before the limit applies', () => {
  const { index } = createIndex(['mug', 'blue mug']);
  const hits = index.search({
    terms: [{ term: 'mug' }],
    limit: 1,
    getWeight: (text) => Number(text !== 'mug'),
  });
  expect(hits.map(({ document }) => document)).toEqual(['blue mug']);
});

test('after any additions and removals, a search equals the head of a search in a new index', async () => {
  const text = fc
    .array(fc.constantFrom('mug', 'teapot', 'teapots', 'pot', 'заказ', 'заказов', '订单'), { maxLength: 3 })
    .map((words) => words.join(' '));
  await fc.assert(
    fc.property(fc.array(fc.tuple(text, fc.nat(2)), { size: 'medium' }), text, (changes, query) => {
      const { index, addText, findTexts } = createIndex();
      const texts = new Set<string>();
      for (const [addedText, removalCount] of changes) {
        for (const removedText of [...texts].slice(0, removalCount * Number(texts.size > 6))) {
          index.remove(removedText);
          texts.delete(removedText);
        }
        addText(addedText);
        texts.add(addedText);
      }
      const expected = createIndex([...texts].reverse()).findTexts(query, 'exact', 1_000);
      expect(findTexts(query, 'exact', 2)).toEqual(expected.slice(0, 2));
      expect(findTexts(query).filter((found) => !texts.has(found))).toEqual([]);
    }),
    { numRuns: getRunCount(50) },
  );
});

test('fusion favours an item that both rankings have', () => {
  const rankings = [
    ['a', 'b'],
    ['c', 'b'],
  ].map((items) => ({ items, getWeight: (item: string) => (item === 'a' ? 0.5 : 1) }));
  expect(fuseRankings(rankings)).toEqual(['b', 'c', 'a']);
});
