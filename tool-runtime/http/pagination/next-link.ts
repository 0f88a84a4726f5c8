// Translates `Link: <url>; rel="next"` into a tool's arguments. The URL itself may hold credentials, and is never shown.
import LinkHeader from 'http-link-header';
import type { ResultFacts } from '../../../protocol/calls.ts';
import { decodeComponent } from '../template/url.ts';
import type { ArgumentSlot } from '../../relay/tool-request.ts';
import { getPagingRole, getSlotRole, toArgumentValue, type PagingRole } from './page-arguments.ts';

/** Resolves the URL of a request that a browser sends to its own origin. Only paths and queries are compared. */
const BASE_URL = 'https://site.invalid';

/** A value in which the link differs from the request. */
interface Difference {
  value: string;
  role?: PagingRole;
  /** Absent if no argument of the tool sets the value. */
  slot?: ArgumentSlot;
}

function parseNextUrl(header: string, requestUrl: URL): URL | undefined {
  try {
    const [link] = LinkHeader.parse(header).rel('next');
    return link && new URL(link.uri, requestUrl);
  } catch {
    return undefined;
  }
}

function listDifferences(requestUrl: URL, nextUrl: URL, slots: ArgumentSlot[]): Difference[] {
  const queryDifferences = [...nextUrl.searchParams]
    .filter(([field, value]) => value && !requestUrl.searchParams.has(field, value))
    .map(([field, value]) => {
      const slot = slots.find(({ queryField }) => queryField === field);
      return { value, slot, role: slot ? getSlotRole(slot) : getPagingRole(field) };
    });
  const requestSegments = requestUrl.pathname.split('/');
  const nextSegments = nextUrl.pathname.split('/');
  // A link may name the same list by another path, so only a paging argument is read from it.
  const pathDifferences = slots.flatMap((slot) => {
    const role = getSlotRole(slot);
    if (!role || !slot.pathIndex || requestSegments.length !== nextSegments.length) return [];
    const segment = nextSegments[slot.pathIndex]!;
    return segment === requestSegments[slot.pathIndex] ? [] : { value: decodeComponent(segment), slot, role };
  });
  return [...queryDifferences, ...pathDifferences];
}

/** Returns undefined if `header` has no next link, and no `args` if the arguments in `slots` can't follow it. */
export function readNextLink(header: string, url: string, slots: ArgumentSlot[]): ResultFacts['nextPage'] {
  const requestUrl = new URL(url, BASE_URL);
  const nextUrl = parseNextUrl(header, requestUrl);
  if (!nextUrl) return undefined;
  const differences = listDifferences(requestUrl, nextUrl, slots);
  // APIs also repeat their defaults and the credential in a link, so known paging parameters take precedence.
  const knownPositions = differences.filter(({ role }) => role && role !== 'size');
  const positions = knownPositions.length ? knownPositions : differences.filter(({ role }) => !role);
  if (!positions.length || positions.some(({ slot }) => !slot)) return {};
  const entries = [...positions, ...differences.filter(({ role }) => role === 'size')].flatMap(
    ({ slot, value }) => (slot ? [[slot.name, toArgumentValue(slot, value)]] : []),
  );
  return { args: Object.fromEntries(entries) };
}
