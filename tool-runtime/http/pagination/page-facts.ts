// Reads the total count and the next page from a reply's headers. Fields of the body are left to the output mapping.
import type { ResultFacts } from '../../../protocol/calls.ts';
import type { ArgumentSlot } from '../../relay/tool-request.ts';
import { readNextLink } from './next-link.ts';
import { getSlotRole, toArgumentValue, type PagingRole } from './page-arguments.ts';

/** Each pattern applies to a header's name without hyphens, and without a prefix such as `x-` or `x-pagination-`. */
const HEADER_PATTERNS = {
  totalCount: /^(total(count|items|records|results|entries|elements)?|(item|record|result)count)$/,
  pageCount: /^(totalpages|pagecount)$/,
  page: /^(page|currentpage)$/,
  pageSize: /^(perpage|pagesize)$/,
  nextPage: /^nextpage$/,
  nextOffset: /^nextoffset$/,
  nextCursor: /^(next(cursor|(page)?token)|continuation(token)?)$/,
  hasMore: /^has(more|next(page)?)$/,
};
const HEADER_PREFIX = /^(x-)?((wp|ms|pagination|paging)-)?/;
/** Such as `items 0-24/319`. PostgREST omits the unit, and sends `*` for an empty range or an unknown total. */
const ITEM_RANGE = /^(?!bytes)(?:[\w-]+[ =])?(?:\d+-(\d+)|\*)\/(\d+|\*)$/i;

export interface PagedReply {
  headers: Headers;
  /** The request's URL, without credentials that the channel adds. */
  url: string;
  slots: ArgumentSlot[];
  /** The length of the body, if that is a list. */
  itemCount?: number;
}

type NextPage = ResultFacts['nextPage'];

/** Returns NaN unless `value` is a count, so that every comparison with a missing count is false. */
const toCount = (value: unknown): number => (/^\d{1,15}$/.test(String(value)) ? Number(value) : NaN);

function getHeader(headers: Headers, meaning: keyof typeof HEADER_PATTERNS): string | undefined {
  const isMatch = ([name, value]: [string, string]) =>
    HEADER_PATTERNS[meaning].test(name.replace(HEADER_PREFIX, '').replaceAll('-', '')) &&
    !/^(null|none|)$/i.test(value);
  return [...headers].find(isMatch)?.[1];
}

const findSlot = (slots: ArgumentSlot[], role: PagingRole) =>
  slots.find((slot) => getSlotRole(slot) === role);

function toNextPage(slots: ArgumentSlot[], role: PagingRole, value: string | number): NextPage {
  const slot = findSlot(slots, role);
  return slot ? { args: { [slot.name]: toArgumentValue(slot, String(value)) } } : {};
}

/** Lists the next page as each header states it. */
function listStatedPages({ headers, url, slots }: PagedReply): NextPage[] {
  const cursor = getHeader(headers, 'nextCursor');
  const page = toCount(getHeader(headers, 'nextPage'));
  const offset = toCount(getHeader(headers, 'nextOffset'));
  return [
    readNextLink(headers.get('link') ?? '', url, slots),
    cursor ? toNextPage(slots, 'cursor', cursor) : undefined,
    page > 0 ? toNextPage(slots, 'page', page) : undefined,
    offset > 0 ? toNextPage(slots, 'offset', offset) : undefined,
  ];
}

/** Derives the next page from the counts. Returns undefined unless they show that there is one. */
function derivePage(
  { headers, slots, itemCount = NaN }: PagedReply,
  total: number,
  rangeEnd: number,
): NextPage {
  const pageSlot = findSlot(slots, 'page');
  const offsetSlot = findSlot(slots, 'offset');
  const firstPage = pageSlot?.isZeroBased ? 0 : 1;
  const page = toCount(getHeader(headers, 'page') ?? pageSlot?.value ?? firstPage);
  const offset = toCount(offsetSlot?.value ?? 0);
  const pageSize = toCount(getHeader(headers, 'pageSize') ?? findSlot(slots, 'size')?.value);
  const skippedCount = page > firstPage ? (page - firstPage) * pageSize : offset;
  const endIndex = rangeEnd >= 0 ? rangeEnd + 1 : skippedCount + itemCount;
  // After a cursor, the position in the list is unknown.
  const isPositionKnown = rangeEnd >= 0 || findSlot(slots, 'cursor')?.value === undefined;
  const hasMore =
    /^(true|1)$/i.test(getHeader(headers, 'hasMore') ?? '') ||
    (isPositionKnown && itemCount !== 0 && endIndex < total) ||
    (isPositionKnown && !offset && page - firstPage + 1 < toCount(getHeader(headers, 'pageCount')));
  if (!hasMore) return undefined;
  if (pageSlot && !offset && page >= 0) return toNextPage(slots, 'page', page + 1);
  if (offsetSlot && endIndex > 0) return toNextPage(slots, 'offset', endIndex);
  // The tool may have a paging argument whose value only the body gives.
  const canPage = slots.some((slot) => (getSlotRole(slot) ?? 'size') !== 'size');
  return canPage ? undefined : {};
}

export function readPageFacts(reply: PagedReply): Pick<ResultFacts, 'totalCount' | 'nextPage'> {
  const { headers } = reply;
  const [, rangeEnd, rangeTotal] = ITEM_RANGE.exec(headers.get('content-range') ?? '') ?? [];
  const totalCount = toCount(getHeader(headers, 'totalCount') ?? rangeTotal);
  const statedPages = listStatedPages(reply).filter(Boolean);
  // An API that sends these omits the next page only on the last one.
  const statesNextPage =
    headers.has('x-next-page') || /rel="?(prev|first|last)/.test(headers.get('link') ?? '');
  const nextPage = statedPages.length
    ? (statedPages.find((page) => page?.args) ?? {})
    : !statesNextPage && derivePage(reply, totalCount, toCount(rangeEnd));
  // Beside a next page, a count that this page already reaches is only the page's own.
  const isPageLength = !!nextPage && totalCount <= (reply.itemCount ?? 0);
  return { ...(totalCount >= 0 && !isPageLength && { totalCount }), ...(nextPage && { nextPage }) };
}
