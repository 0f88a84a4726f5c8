import type { CallSources } from '../../../protocol/admin/calls.ts';
import { formatLabel } from '../../../protocol/tools/names.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import type { Call } from '../../conversations/calls/call.ts';

/**
 * Lists the fields of `call` that come from the visitor's browser and are untrusted. A page can register any ability
 * with any text, so a value counts as the owner's only if the catalog has the same value.
 */
export function getCallSources(call: Call, { tools }: Snapshot): CallSources {
  const isAbility = call.kind === 'ability';
  const record = tools.get(call.toolName);
  const declared = record?.kind === call.kind ? record : undefined;
  const isFromBrowser = {
    title: isAbility && (!declared || call.title !== (declared.title || formatLabel(call.toolName))),
    permission: isAbility && call.permission !== declared?.permission,
    inputSchema: isAbility,
    args: call.via === 'command' || call.via === 'agent' || call.proposedArgsJson !== undefined,
    preview: !!call.preview && call.preview.source !== 'server',
    recordNames: !!call.recordNames?.some(({ isFromBrowser }) => isFromBrowser),
    result: call.runsOn !== 'server',
  };
  return {
    undeclared: isAbility && !declared,
    fromBrowser: (Object.keys(isFromBrowser) as CallSources['fromBrowser']).filter(
      (field) => isFromBrowser[field],
    ),
  };
}
