import { expect, test } from 'vitest';
import {
  DEFAULT_GOVERNANCE,
  getCallMode,
  getHiddenReason,
  type GovernedTool,
  type PolicySwitches,
} from '../../../protocol/policy.ts';

const GUEST = { claims: null, context: { plan: 'free' } };

test.each<[Partial<GovernedTool>, Partial<PolicySwitches>, string, string]>([
  [{}, {}, 'visitor', 'permission'],
  [{ permission: 'read' }, {}, 'auto', 'permission'],
  [{ permission: 'financial' }, {}, 'staff', 'permission'],
  [{ permission: 'admin', page: { permission: 'read' } }, {}, 'staff', 'permission'],
  [{ mode: 'auto' }, {}, 'auto', 'mode'],
  [{ mode: 'auto', page: { confirm: true } }, {}, 'visitor', 'page_confirm'],
  [{ mode: 'staff', page: { confirm: true } }, {}, 'staff', 'mode'],
  [{ enabled: false }, { paused: true, killSwitch: true }, 'hidden', 'paused'],
  [{ enabled: false }, { killSwitch: true }, 'hidden', 'kill_switch'],
  [{ kind: 'http' }, { killSwitch: true }, 'visitor', 'permission'],
  [{ enabled: false }, {}, 'hidden', 'disabled'],
  [{ mode: 'never' }, {}, 'hidden', 'never'],
  [{ needsUser: true }, {}, 'hidden', 'sign_in'],
  [{ rule: { context: 'plan', op: 'eq', value: 'free' } }, {}, 'visitor', 'permission'],
  [{ rule: { context: 'plan', op: 'eq', value: 'pro' } }, {}, 'hidden', 'rule'],
  [{ rule: { not: { claim: 'role', op: 'eq', value: 'banned' } } }, {}, 'hidden', 'rule_unknown'],
])(
  'for a guest, the tool %j with the switches %j is %s (%s)',
  (toolFields, switchFields, decision, reason) => {
    const switches = { killSwitch: false, paused: false, ...switchFields };
    const tool: GovernedTool = { kind: 'ability', ...DEFAULT_GOVERNANCE, ...toolFields };
    const hiddenReason = getHiddenReason(switches, tool, GUEST);
    expect(
      hiddenReason ? { mode: 'hidden', reason: hiddenReason } : getCallMode(tool, { ...GUEST, args: {} }),
    ).toEqual({ mode: decision, reason });
  },
);
