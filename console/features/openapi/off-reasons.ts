// The owner's wording for why an imported tool is switched off.
import type { Concern, OffReason } from '../../../protocol/admin/openapi.ts';

/** Each completes "Starts off: …". */
export const OFF_REASON_LABELS: Record<OffReason, string> = {
  secrets: 'about tokens, keys or secrets',
  administration: 'about administration',
  deprecated: 'deprecated',
  delete_method: 'deletes data',
  deleted_before: 'you deleted it before',
  connection: 'acts with your credential',
  method_changed: 'its HTTP method changed',
  origin_changed: 'the visitor’s token would go to another host',
  argument_missing: 'a rule, quota or question names an argument that is gone',
};

export function describeConcern({ kind, evidence }: Concern): string {
  const label = OFF_REASON_LABELS[kind];
  return evidence ? `${label} (“${evidence.text}” in its ${evidence.in})` : label;
}
