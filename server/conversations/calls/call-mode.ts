// Applies the policy module to the JSON text of a call's arguments.
import { isSafeNumber } from 'lossless-json';
import { AMBIGUOUS, RoundedNumber } from '../../../protocol/argument-lookup.ts';
import { flattenSchema, toObject } from '../../../protocol/display/schema.ts';
import { parseExact } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { getCallMode, type CallFacts, type CallMode, type GovernedTool } from '../../../protocol/policy.ts';
import type { RuleInput } from '../../../protocol/rules.ts';

const parseRuleNumber = (digits: string): unknown =>
  isSafeNumber(digits) ? Number(digits) : new RoundedNumber(digits);

/**
 * Parses `argsJson` for `lookUpArgument`. A key such as "payment.amount" that `inputSchema` does not declare becomes
 * `AMBIGUOUS`: the tool would ignore it, whereas policy would take it for the nested argument.
 */
export function parsePolicyArguments(
  argsJson: string,
  inputSchema: JsonObject = {},
  parseNumber?: (digits: string) => unknown,
): JsonObject {
  const args = parseExact(argsJson, parseNumber) as JsonObject;
  const dottedKeys = Object.keys(args).filter((key) => key.includes('.'));
  if (!dottedKeys.length) return args;
  const properties = toObject(flattenSchema(inputSchema, inputSchema).properties);
  for (const key of dottedKeys) if (!Object.hasOwn(properties, key)) args[key] = AMBIGUOUS;
  return args;
}

/** `getCallMode` for `argsJson`, which is parsed only if `tool` has mode rules. */
export function evaluateCallMode(
  tool: GovernedTool & { inputSchema?: JsonObject },
  visitor: RuleInput,
  argsJson: string,
  facts?: CallFacts,
): CallMode {
  const args = tool.modeRules?.length
    ? parsePolicyArguments(argsJson, tool.inputSchema, parseRuleNumber)
    : {};
  return getCallMode(tool, { ...visitor, ...facts, args });
}

/** The reason for denying a call whose mode is `never`. The visitor and the model read it, so it names no rule. */
export function getDenialReason({ reason }: CallMode): 'over_quota' | 'not_allowed' {
  return reason === 'over_quota' ? reason : 'not_allowed';
}
