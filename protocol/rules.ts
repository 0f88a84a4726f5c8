import { AMBIGUOUS, lookUpArgument, RoundedNumber } from './argument-lookup.ts';
import { isObject, getOwnProperty, type JsonObject } from './json.ts';

export const OPERATORS = [
  'eq',
  'ne',
  'in',
  'contains',
  'startsWith',
  'endsWith',
  'gt',
  'gte',
  'lt',
  'lte',
  'exists',
] as const;

export type Operator = (typeof OPERATORS)[number];
export type Comparison = ({ claim: string } | { context: string } | { arg: string }) & {
  op: Operator;
  value?: unknown;
};
export type Rule =
  | { signedIn: boolean }
  | { scopes: string[]; match?: 'all' | 'any' }
  | Comparison
  | { and: Rule[] }
  | { or: Rule[] }
  | { not: Rule };

/** What a rule is evaluated against. `claims` come from a verified token, and are null for a guest. */
export interface RuleInput {
  claims: JsonObject | null;
  context: JsonObject;
  /** The arguments of the call, for a mode rule. */
  args?: JsonObject;
}

/** Three-valued logic. Undefined is "unknown": the rule compared a value that is missing or of another type. */
type RuleResult = boolean | undefined;

/** Excludes `roles` and `permissions`: they say what the user may do, and not what this token was granted. */
export const listScopes = (claims: JsonObject | null): unknown[] =>
  [claims?.scope, claims?.scp].flatMap((scopes) =>
    typeof scopes === 'string' ? scopes.split(' ') : (scopes ?? []),
  );

export function evaluateRule(rule: Rule, visitor: RuleInput): RuleResult {
  if ('and' in rule)
    return combineResults(
      rule.and.map((operand) => evaluateRule(operand, visitor)),
      false,
    );
  if ('or' in rule)
    return combineResults(
      rule.or.map((operand) => evaluateRule(operand, visitor)),
      true,
    );
  if ('not' in rule) {
    const result = evaluateRule(rule.not, visitor);
    return result === undefined ? result : !result;
  }
  if ('signedIn' in rule) return rule.signedIn === !!visitor.claims;
  if ('scopes' in rule) {
    const grantedScopes = listScopes(visitor.claims);
    return rule.scopes[rule.match === 'any' ? 'some' : 'every']((scope) => grantedScopes.includes(scope));
  }
  if ('arg' in rule) return evaluateArgument(rule, visitor.args ?? {});
  const actual =
    'claim' in rule
      ? lookUpName(visitor.claims ?? {}, rule.claim)
      : lookUpName(visitor.context, rule.context);
  if (rule.op === 'exists') return (actual != null) === (rule.value ?? true);
  if (actual == null) return undefined;
  const value = getComparedValue(rule);
  if (!isSubjectClaim(rule)) return compareValues(actual, rule.op, value);
  const user = String(actual);
  // `value` is still a number only for an ordering operator, where as text "9" would be greater than "100".
  return compareValues(
    typeof value === 'number' && /^-?\d+$/.test(user) ? Number(user) : user,
    rule.op,
    value,
  );
}

const isSubjectClaim = (rule: Comparison): boolean => 'claim' in rule && rule.claim === 'sub';

const toText = (value: unknown): unknown =>
  Array.isArray(value) ? value.map(toText) : typeof value === 'object' ? value : String(value);

/** The claim `sub` is the user's ID, which is text even if the token or the rule writes it as a number. */
export const isComparedAsText = (rule: Comparison): boolean =>
  isSubjectClaim(rule) && !['gt', 'gte', 'lt', 'lte'].includes(rule.op);

export const getComparedValue = (rule: Comparison): unknown =>
  isComparedAsText(rule) ? toText(rule.value) : rule.value;

/**
 * Whether `rule` can evaluate to `expected` for `visitor`.
 * @param isVariable Selects the conditions that may have any value: by default, those on arguments.
 */
export function canEvaluateTo(
  expected: boolean,
  rule: Rule,
  visitor: RuleInput,
  isVariable = (condition: Rule): boolean => 'arg' in condition,
): boolean {
  if ('not' in rule) return canEvaluateTo(!expected, rule.not, visitor, isVariable);
  const canOperandEvaluate = (operand: Rule) => canEvaluateTo(expected, operand, visitor, isVariable);
  if ('and' in rule) return rule.and[expected ? 'every' : 'some'](canOperandEvaluate);
  if ('or' in rule) return rule.or[expected ? 'some' : 'every'](canOperandEvaluate);
  return isVariable(rule) || evaluateRule(rule, visitor) === expected;
}

/** Lists the conditions of `rule`, without `and`, `or` and `not`. */
export function listConditions(rule: Rule): Rule[] {
  if ('not' in rule) return listConditions(rule.not);
  if ('and' in rule) return rule.and.flatMap(listConditions);
  return 'or' in rule ? rule.or.flatMap(listConditions) : [rule];
}

export const readsArguments = (rule: Rule): boolean =>
  listConditions(rule).some((condition) => 'arg' in condition);

/** `or` if `shortCircuitValue` is true, and otherwise `and`. */
function combineResults(results: RuleResult[], shortCircuitValue: boolean): RuleResult {
  if (results.includes(shortCircuitValue)) return shortCircuitValue;
  return results.includes(undefined) ? undefined : !shortCircuitValue;
}

/** Looks `name` up as a literal key first, because a claim's name can contain dots, and then as a dotted path. */
export const lookUpName = (source: JsonObject, name: string): unknown =>
  getOwnProperty(source, name) ??
  name
    .split('.')
    .reduce<unknown>(
      (parent, key) =>
        parent && typeof parent === 'object' ? getOwnProperty(parent as JsonObject, key) : undefined,
      source,
    );

export const isDeepEqual = (a: unknown, b: unknown): boolean =>
  Array.isArray(a) && Array.isArray(b)
    ? a.length === b.length && a.every((item, index) => isDeepEqual(item, b[index]))
    : isObject(a) && isObject(b)
      ? isDeepEqual(Object.keys(a).sort(), Object.keys(b).sort()) &&
        Object.keys(a).every((key) => isDeepEqual(a[key], b[key]))
      : a === b;

function compareValues(actual: unknown, op: Exclude<Operator, 'exists'>, value: unknown): RuleResult {
  if (op === 'eq' || op === 'ne') return isDeepEqual(actual, value) === (op === 'eq');
  if (op === 'in') return Array.isArray(value) && value.some((item) => isDeepEqual(actual, item));
  if (op === 'contains' && Array.isArray(actual)) return actual.some((item) => isDeepEqual(item, value));
  // Values of different types can't be ordered or searched. Returning false would let `not` offer the tool.
  if (typeof actual !== typeof value) return undefined;
  const [a, b] = [actual, value] as [string, string];
  if (op === 'gt') return a > b;
  if (op === 'gte') return a >= b;
  if (op === 'lt') return a < b;
  if (op === 'lte') return a <= b;
  return typeof a === 'string' ? a[op === 'contains' ? 'includes' : op](b) : undefined;
}

function evaluateArgument({ arg, op, value }: Comparison & { arg: string }, args: JsonObject): RuleResult {
  const actual = lookUpArgument(args, arg);
  if (actual === AMBIGUOUS) return undefined;
  return op === 'exists' ? (actual != null) === (value ?? true) : compareArgument(actual, op, value);
}

const normalizeText = (value: unknown): string =>
  typeof value === 'string' ? value.trim().toLowerCase() : '';

/**
 * The caller chooses how an argument is written, and the tool may convert its type, round it or ignore its case.
 * A comparison whose result depends on that is unknown, so that a spelling can't evade a rule.
 * @param normalizedText Passed on by `in`, so that a long argument is normalized once for the whole list.
 */
function compareArgument(
  actual: unknown,
  op: Exclude<Operator, 'exists'>,
  value: unknown,
  normalizedText = normalizeText(actual),
): RuleResult {
  if (actual == null) return undefined;
  if (op === 'in')
    return combineResults(
      (value as unknown[]).map((item) => compareArgument(actual, 'eq', item, normalizedText)),
      true,
    );
  if (op === 'contains' && Array.isArray(actual))
    return combineResults(
      actual.map((item) => compareArgument(item, 'eq', value)),
      true,
    );
  if (actual instanceof RoundedNumber)
    return actual.nearestDouble === value ? undefined : compareArgument(actual.nearestDouble, op, value);
  if (typeof actual !== typeof value) return undefined;
  const result = compareValues(actual, op, value);
  if (typeof value !== 'string') return result;
  return result === compareValues(normalizedText, op, value.toLowerCase()) ? result : undefined;
}
