import type { z } from 'zod';
import { ExplainRequest, Explanation, ToolView } from '../../../protocol/admin/tools.ts';
import { stringifyExact } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { evaluateRule, type RuleInput } from '../../../protocol/rules.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { getFullArgsJson, resolveBoundArgsJson } from '../../conversations/calls/bound-arguments.ts';
import { parseTokenClaims } from '../../conversations/visitors/token-claims.ts';
import { ApiError, createFieldError } from '../../platform/errors.ts';
import { compareByName, type ResolvedTool } from '../../tools/resolved-tool.ts';
import type { ToolResolver } from '../../tools/resolver.ts';
import { explainTool } from './explain-tool.ts';

/** The claims that rules see for a token with `payload`. An invalid payload is a 400, since a 401 would sign the console out. */
function getRuleClaims(payload: JsonObject | null): JsonObject | null {
  try {
    return (payload && parseTokenClaims(payload)?.claims) ?? null;
  } catch (error) {
    throw error instanceof ApiError ? createFieldError('claims', error.message) : error;
  }
}

/** A value that can't be bound for `visitor` is left out, which makes a mode rule on it unknown. */
function addBoundValues(tool: ResolvedTool, argsJson: string, { claims }: RuleInput): string {
  try {
    const user = claims && String(claims.sub);
    return getFullArgsJson({ argsJson, boundArgsJson: resolveBoundArgsJson(tool, { user, claims }) });
  } catch (error) {
    if (error instanceof ApiError) return argsJson;
    throw error;
  }
}

/** Names the tool's import or MCP server if its rule is what hides the tool. */
function explainSourceRule(
  { inherited }: ToolView,
  reason: string,
  visitor: RuleInput,
): Pick<Explanation, 'message' | 'ruleSource'> | undefined {
  if (!inherited?.rule || (reason !== 'rule' && reason !== 'rule_unknown')) return undefined;
  const isFalse = reason === 'rule';
  if (evaluateRule(inherited.rule, visitor) !== (isFalse ? false : undefined)) return undefined;
  const problem = isFalse
    ? 'does not match this visitor'
    : 'compares a value that is missing or of another type';
  return {
    message: `The rule for all tools of “${inherited.source}” ${problem}.`,
    ruleSource: inherited.source,
  };
}

/** Evaluates the policy of each of `tools` for a hypothetical visitor. The result is sorted by name. */
export function explainPolicy(
  toolResolver: ToolResolver,
  snapshot: Snapshot,
  tools: ToolView[],
  { claims, context, args, tool: toolName }: z.infer<typeof ExplainRequest>,
): Explanation[] {
  const visitor = { claims: getRuleClaims(claims), context };
  const argsJson = args ? stringifyExact(args) : undefined;
  const selectedTools = toolName === undefined ? tools : tools.filter(({ name }) => name === toolName);
  const explanations = selectedTools.map((view) => {
    const { name, title, kind } = view;
    const remoteTool = toolResolver.findTool(snapshot, undefined, name);
    const explanation = remoteTool
      ? explainTool(
          snapshot.settings,
          remoteTool,
          visitor,
          argsJson && addBoundValues(remoteTool, argsJson, visitor),
        )
      : explainTool(
          snapshot.settings,
          { ...view, page: view.seen ?? undefined, inputSchema: undefined },
          visitor,
          argsJson,
        );
    return { name, title, kind, ...explanation, ...explainSourceRule(view, explanation.reason, visitor) };
  });
  return explanations.sort(compareByName);
}
