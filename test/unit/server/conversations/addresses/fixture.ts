import { Settings } from '../../../../../protocol/admin/settings.ts';
import { parseAddress } from '../../../../../server/conversations/addresses/address.ts';
import { findAddressSource } from '../../../../../server/conversations/addresses/known-address.ts';
import { collectSources } from '../../../../../server/conversations/addresses/sources.ts';
import { WorkBudget } from '../../../../../server/conversations/addresses/work-budget.ts';

export const SITE_ORIGIN = 'https://shop.example';

export const createMessage = (text: string) => ({ type: 'visitor', text });

export const createCall = (args: object, result?: unknown, overrides: object = {}) => ({
  via: 'model',
  argsJson: JSON.stringify(args),
  result: typeof result === 'string' ? result : JSON.stringify(result),
  ...overrides,
});

/** Numbers `rows` in order, one second apart, and returns their sources. */
export function createSources(rows: any[], settings: object = { allowedOrigins: [SITE_ORIGIN] }) {
  const numberedRows = rows.map((row, index) => ({
    seq: index + 1,
    createdAt: index * 1000,
    transitions: [{ at: new Date(row.endedAt ?? index * 1000).toISOString() }],
    ...row,
  }));
  return collectSources(Settings.parse(settings), 'http://localhost:3000/cart', {
    entries: numberedRows.filter((row) => row.type),
    calls: numberedRows.filter((row) => !row.type),
  });
}

export const findSource = (address: string, rows: any[] = [], settings?: object) =>
  findAddressSource(parseAddress(address), createSources(rows, settings), new WorkBudget(Infinity));
