import type { Governance } from '../../../protocol/policy.ts';

/** Copies only the governance fields of a catalog record. */
export function pickGovernance(record: Governance): Governance {
  const { enabled, permission, mode, rule, modeRules, quotas, maxAuthAgeSeconds } = record;
  return { enabled, permission, mode, rule, modeRules, quotas, maxAuthAgeSeconds };
}
