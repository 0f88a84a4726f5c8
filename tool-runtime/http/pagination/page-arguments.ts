// Recognizes the parameters with which an API pages its lists.
import type { ArgumentSlot } from '../../relay/tool-request.ts';

/** Each pattern applies to a name in lowercase, without punctuation, so `page[size]` is `pagesize`. */
const ROLE_PATTERNS = {
  page: /^(p|paged|(current)?page(number|num|no|index)?)$/,
  offset: /^(page)?(offset|skip|startat|startindex)$/,
  cursor: /cursor|pagetoken|nexttoken|continuation|skiptoken|^(page)?after$/,
  /** Selects a page in a link, but has other meanings too, so no header's value is assigned to it. */
  boundary: /^(start|from|since|before|marker|next|pageinfo|(since|max|min)id|(starting|id)after)$/,
  size: /^((page)?(size|limit|len)|perpage|count|top|take|max(results|items))$/,
};

export type PagingRole = keyof typeof ROLE_PATTERNS;

export function getPagingRole(name: string): PagingRole | undefined {
  const key = name.toLowerCase().replace(/[^a-z]/g, '');
  return (Object.keys(ROLE_PATTERNS) as PagingRole[]).find((role) => ROLE_PATTERNS[role].test(key));
}

export const getSlotRole = ({ name, queryField }: ArgumentSlot): PagingRole | undefined =>
  getPagingRole(queryField ?? '') ?? getPagingRole(name);

/** Converts `text`, from a URL or a header, to the type of the argument in `slot`. */
export const toArgumentValue = ({ isNumber }: ArgumentSlot, text: string): string | number =>
  isNumber && /^-?\d{1,15}$/.test(text) ? Number(text) : text;
