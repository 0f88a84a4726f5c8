import { z } from 'zod';
import { isObject } from '../json.ts';
import { MAX_RULE_DEPTH, MAX_RULE_NODES } from '../limits.ts';
import { OPERATORS, type Operator, type Rule } from '../rules.ts';

interface RuleProblem {
  path: (string | number)[];
  message: string;
}

/** The key that identifies each kind of rule, with the other keys that such a rule may have. */
const COMPANION_KEYS: Record<string, string[]> = {
  signedIn: [],
  scopes: ['match'],
  claim: ['op', 'value'],
  context: ['op', 'value'],
  arg: ['op', 'value'],
  and: [],
  or: [],
  not: [],
};

/** Returns the first error in `rule`, with its path. A zod union would report only that no branch matched. */
export function findRuleProblem(rule: unknown, allowsArguments = false): RuleProblem | undefined {
  let nodeCount = 0;

  function checkNode(node: unknown, path: RuleProblem['path'], depth: number): RuleProblem | undefined {
    const createProblem = (message: string, ...subpath: string[]) => ({
      path: [...path, ...subpath],
      message,
    });
    if (depth > MAX_RULE_DEPTH) return createProblem(`A rule can be nested at most ${MAX_RULE_DEPTH} deep`);
    if (++nodeCount > MAX_RULE_NODES) return createProblem(`A rule can have at most ${MAX_RULE_NODES} parts`);
    const ruleKey = isObject(node) && Object.keys(COMPANION_KEYS).find((key) => key in node);
    if (!ruleKey)
      return createProblem(
        `Expected an object with one of the keys ${Object.keys(COMPANION_KEYS).join(', ')}`,
      );
    const unexpectedKey = Object.keys(node).find(
      (key) => key !== ruleKey && !COMPANION_KEYS[ruleKey]?.includes(key),
    );
    if (unexpectedKey !== undefined)
      return createProblem(`Unexpected beside "${ruleKey}"; join conditions with "and"`, unexpectedKey);

    const operand = node[ruleKey];
    if (ruleKey === 'not') return checkNode(operand, [...path, ruleKey], depth + 1);
    if (ruleKey === 'signedIn')
      return typeof operand === 'boolean' ? undefined : createProblem('Expected true or false', ruleKey);
    if (ruleKey === 'arg' && !allowsArguments)
      return createProblem('Only a rule in "modeRules" can read an argument', ruleKey);
    if (ruleKey === 'claim' || ruleKey === 'context' || ruleKey === 'arg') {
      if (typeof operand !== 'string' || !operand) return createProblem('Expected a name', ruleKey);
      const op = OPERATORS.find((operator) => operator === node.op);
      if (!op) return createProblem(`Expected one of ${OPERATORS.join(', ')}`, 'op');
      const expected = describeExpectedValue(op, node.value);
      return expected ? createProblem(`"${op}" needs ${expected}`, 'value') : undefined;
    }
    if (!Array.isArray(operand) || !operand.length)
      return createProblem('Expected a list that is not empty', ruleKey);
    if (ruleKey === 'scopes') {
      if (!operand.every((scope) => typeof scope === 'string' && /^\S+$/.test(scope)))
        return createProblem('Expected scope names without spaces', ruleKey);
      const isValidMatch = node.match === undefined || node.match === 'all' || node.match === 'any';
      return isValidMatch ? undefined : createProblem('Expected "all" or "any"', 'match');
    }
    for (const [index, child] of operand.entries()) {
      const childProblem = checkNode(child, [...path, ruleKey, index], depth + 1);
      if (childProblem) return childProblem;
    }
    return undefined;
  }

  return checkNode(rule, [], 1);
}

/** Describes the value that `op` requires, or returns false if `value` is valid. */
function describeExpectedValue(op: Operator, value: unknown) {
  if (op === 'exists') return value !== undefined && typeof value !== 'boolean' && 'true, false or no value';
  if (op === 'in') return !Array.isArray(value) && 'a list';
  if (op === 'startsWith' || op === 'endsWith') return typeof value !== 'string' && 'text';
  if (op === 'eq' || op === 'ne' || op === 'contains')
    return value == null && 'a value; use "exists" to test for a missing one';
  return typeof value !== 'number' && typeof value !== 'string' && 'a number or text';
}

const createRuleSchema = (description: string, allowsArguments: boolean) =>
  z
    .unknown()
    .check((context) => {
      const problem = findRuleProblem(context.value, allowsArguments);
      if (problem) context.issues.push({ code: 'custom', input: context.value, ...problem });
    })
    .meta({ type: 'object', description }) as z.ZodType<Rule, Rule>;

export const RuleSchema = createRuleSchema('Who is offered the tool.', false);
export const ArgumentRuleSchema = createRuleSchema('A rule, which may also compare an argument.', true);
