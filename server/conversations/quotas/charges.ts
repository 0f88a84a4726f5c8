// Decides what a call adds to the quotas of its tool, and for whom. It does no I/O.
import { parseExact } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { Quota } from '../../../protocol/policy.ts';
import type { Tables } from '../../platform/database/tables.ts';
import { computeDigest } from '../../platform/digest.ts';
import type { Requester } from '../../platform/limits/requesters.ts';
import type { Call } from '../calls/call.ts';
import { getAmount } from './amounts.ts';
import { getFullArgsJson } from '../calls/bound-arguments.ts';

export type Charge = Tables['quota_charges'];

/** Quotas with the same measure share their charges, whatever their scope and window. */
export const getMeasure = ({ sumArgument }: Quota): string => JSON.stringify(sumArgument ?? null);

/** Not the user's `Requester`, which a key rotation changes. */
export const getUserSubject = (userId: string): string => `user:${computeDigest(userId)}`;

/** Returns whose total a `user` quota reads: the user's, or for a guest, that of their address. */
export const getSubject = (userId: string | null, requester: Requester): string =>
  userId === null ? requester : getUserSubject(userId);

/** Returns one charge for each measure of `quotas`. An invalid value, which staff may have approved, adds nothing. */
export function buildCharges(quotas: Quota[], call: Call, requester: Requester): Charge[] {
  if (call.via === 'undo' || call.hasNoEffect) return [];
  const args = parseExact(getFullArgsJson(call)) as JsonObject;
  // A call that a restore made `unknown` may have no recorded start.
  const start = call.transitions.find(({ state }) => state === 'running' || state === 'unknown');
  if (!start) return [];
  const quotaByMeasure = new Map(quotas.map((quota) => [getMeasure(quota), quota]));
  return [...quotaByMeasure].map(([measure, { sumArgument }]) => ({
    id: call.id,
    measure,
    tool: call.toolName,
    subject: getSubject(call.userId, requester),
    visitor_id: call.visitorId,
    at: Date.parse(start.at),
    amount: getAmount(sumArgument, args)?.toFixed() ?? '0',
  }));
}
