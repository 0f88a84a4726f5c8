import type { JsonObject } from '../../../protocol/json.ts';
import { getHiddenReason, type GovernedTool, type PolicySwitches } from '../../../protocol/policy.ts';
import { listScopes, type Rule } from '../../../protocol/rules.ts';

/** The `scope-token` of RFC 6749. A client can't request anything else, and a header can't hold it. */
const SCOPE_TOKEN = /^[\x21\x23-\x5B\x5D-\x7E]+$/;

/** The scopes that can satisfy `rule`. Those under `not` are excluded, since they deny access. */
export function listGrantingScopes(rule: Rule | null): string[] {
  if (!rule) return [];
  if ('scopes' in rule) return rule.scopes.filter((scope) => SCOPE_TOKEN.test(scope));
  if ('and' in rule) return rule.and.flatMap(listGrantingScopes);
  return 'or' in rule ? rule.or.flatMap(listGrantingScopes) : [];
}

/**
 * The scopes to name in an `insufficient_scope` challenge: those of the tool's rule that `claims` have, and a minimal
 * set of missing ones. Undefined unless `tool` is hidden and those scopes alone would make it available.
 */
export function findRequiredScopes(
  switches: PolicySwitches,
  tool: GovernedTool,
  claims: JsonObject,
): string[] | undefined {
  const grantedScopes = listScopes(claims);
  const isOfferedWith = (scopes: string[]) =>
    !getHiddenReason(switches, tool, {
      claims: { ...claims, scp: [...grantedScopes, ...scopes] },
      context: {},
    });
  let scopes = [...new Set(listGrantingScopes(tool.rule))];
  if (isOfferedWith([]) || !isOfferedWith(scopes)) return undefined;
  // In reverse, so that the first of several alternatives remains.
  for (const scope of scopes.toReversed()) {
    const otherScopes = scopes.filter((other) => other !== scope);
    if (!grantedScopes.includes(scope) && isOfferedWith(otherScopes)) scopes = otherScopes;
  }
  return scopes;
}
