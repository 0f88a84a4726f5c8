import type { Governance } from '../../../protocol/policy.ts';
import { readsArguments } from '../../../protocol/rules.ts';
import { formatCount, formatList } from '../../ui/format.ts';
import type { InheritedSettings } from '../../../protocol/admin/tools.ts';

/** Short notes on each setting that can give one call another mode than the tool's own. */
export function listPolicyNotes({ modeRules, quotas, maxAuthAgeSeconds }: Governance): string[] {
  const notes: string[] = [];
  if (modeRules?.length)
    notes.push(
      `Depends on ${modeRules.some(({ when }) => readsArguments(when)) ? 'arguments' : 'the visitor'}`,
    );
  if (quotas?.length) notes.push(formatCount(quotas.length, 'quota'));
  if (maxAuthAgeSeconds) notes.push('Needs a recent sign-in');
  return notes;
}

/** Such as "Inherits a rule and 2 headers". Empty if nothing applies to the tool. */
export function describeInheritance({ rule, headers, boundArguments }: InheritedSettings): string {
  const countEntries = (map: object | null | undefined, noun: string) => {
    const entryCount = Object.keys(map ?? {}).length;
    return entryCount ? formatCount(entryCount, noun) : [];
  };
  const parts = [
    rule ? 'a rule' : [],
    countEntries(boundArguments, 'argument'),
    countEntries(headers, 'header'),
  ].flat();
  return parts.length ? `Inherits ${formatList(parts)}` : '';
}
