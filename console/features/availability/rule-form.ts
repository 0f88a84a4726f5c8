// Converts between a rule and its form: a conjunction of sign-in, scopes and attribute matches.
// Drafts store `RuleForm` and `AttributeMatch`, so their keys must not change.
import { parseForDisplay } from '../../../protocol/exact-json.ts';
import {
  getComparedValue,
  isComparedAsText,
  type Comparison,
  type Operator,
  type Rule,
} from '../../../protocol/rules.ts';
import { isSameJson } from '../../ui/json.ts';

/** `json` is any other value, or a list of mixed types. */
export type ValueType = 'text' | 'number' | 'boolean' | 'json';

export interface AttributeMatch {
  source: 'claim' | 'context' | 'arg';
  name: string;
  op: Operator | 'missing';
  value: string;
  /** The type that the owner chose. Without it, the type is inferred from `value`. */
  type?: ValueType;
}

export interface RuleForm {
  signedIn: boolean;
  scopes: string;
  match: 'all' | 'any';
  matches: AttributeMatch[];
}

export const EMPTY_RULE_FORM: RuleForm = { signedIn: false, scopes: '', match: 'all', matches: [] };

function tryParseJson(text: string) {
  try {
    return parseForDisplay(text);
  } catch {
    return undefined;
  }
}

const inferScalar = (text: string) => tryParseJson(text) ?? text.trim();

/** Infers the type of each value: numbers, true and false, and quoted text are read as JSON, and the rest as text. */
export function inferValue(op: AttributeMatch['op'], text: string): unknown {
  if (op === 'in') {
    const parsedList = tryParseJson(text);
    if (Array.isArray(parsedList)) return parsedList;
    return (
      tryParseJson(`[${text}]`) ??
      text
        .split(',')
        .map(inferScalar)
        .filter((item) => item !== '')
    );
  }
  const value = inferScalar(text);
  return (op === 'startsWith' || op === 'endsWith') && typeof value !== 'string' ? text.trim() : value;
}

function parseText(text: string): string {
  const value = tryParseJson(text);
  return typeof value === 'string' && text.trim().startsWith('"') ? value : text.trim();
}

function parseTextList(text: string): string[] {
  const isStringArray = (value: unknown) =>
    Array.isArray(value) && value.every((item) => typeof item === 'string');
  const quotedItems = [tryParseJson(text), tryParseJson(`[${text}]`)].find(isStringArray) as
    string[] | undefined;
  // A comma inside quotes does not end an item.
  return (
    quotedItems ??
    (text.match(/(?:"(?:[^"\\]|\\.)*"|[^,])+/g) ?? []).filter((item) => item.trim()).map(parseText)
  );
}

function classifyValue(value: unknown): ValueType {
  const type = typeof value;
  return type === 'string' ? 'text' : type === 'number' || type === 'boolean' ? type : 'json';
}

/** The type that all of a comparison's values share, or undefined if they differ. */
function getCommonType(op: AttributeMatch['op'], value: unknown): ValueType | undefined {
  const types = new Set((op === 'in' && Array.isArray(value) ? value : [value]).map(classifyValue));
  return types.size > 1 ? undefined : ([...types][0] ?? 'text');
}

/** Whether the value is compared as text, whatever type the owner chooses. */
export const isTextOnly = ({ source, name, op }: AttributeMatch): boolean =>
  op === 'startsWith' || op === 'endsWith' || isComparedAsText({ [source]: name.trim(), op } as Comparison);

export function getValueType(match: AttributeMatch): ValueType {
  if (isTextOnly(match)) return 'text';
  // In a list such as `01234, 12345`, one item that can only be text shows that all are.
  return match.type ?? getCommonType(match.op, inferValue(match.op, match.value)) ?? 'text';
}

/** Parses the `value` of `match` as its type. Returns undefined if it is empty or not of that type. */
export function parseMatchValue(match: AttributeMatch): unknown {
  const { op, value: text } = match;
  if (!text.trim()) return undefined;
  const type = getValueType(match);
  if (type === 'text') return op === 'in' ? parseTextList(text) : parseText(text);
  const value = inferValue(op, text);
  if (type !== 'json') return getCommonType(op, value) === type ? value : undefined;
  return tryParseJson(op === 'in' ? `[${text}]` : text) === undefined ? undefined : value;
}

/** Returns `match` with the simplest text and `type` that parse back to `value`, if any do. */
function formatMatchValue(match: AttributeMatch, value: unknown): AttributeMatch | undefined {
  const type = getCommonType(match.op, value) ?? 'json';
  const unquotedText = Array.isArray(value) ? value.join(', ') : String(value);
  // A one-line input would drop a line break.
  return [/\p{Cc}/u.test(unquotedText) ? '' : unquotedText, JSON.stringify(value)]
    .flatMap((text) => [
      { ...match, value: text },
      { ...match, value: text, type },
    ])
    .find((candidate) => isSameJson(parseMatchValue(candidate), value));
}

function toComparison(match: AttributeMatch) {
  const { source, name, op } = match;
  const subject = { [source]: name.trim() };
  if (op === 'exists') return { ...subject, op } as Comparison;
  if (op === 'missing') return { ...subject, op: 'exists', value: false } as Comparison;
  return { ...subject, op, value: parseMatchValue(match) } as Comparison;
}

export function getSubject(rule: Comparison): Pick<AttributeMatch, 'source' | 'name'> {
  if ('claim' in rule) return { source: 'claim', name: rule.claim };
  return 'arg' in rule ? { source: 'arg', name: rule.arg } : { source: 'context', name: rule.context };
}

/** Returns undefined if a row of the form can't express `rule` exactly. */
export function toAttributeMatch(rule: Comparison): AttributeMatch | undefined {
  const { source, name } = getSubject(rule);
  if (name !== name.trim() || /\p{Cc}/u.test(name)) return undefined;
  if (rule.op === 'exists')
    return { source, name, op: rule.value === false ? 'missing' : 'exists', value: '' };
  return formatMatchValue({ source, name, op: rule.op, value: '' }, getComparedValue(rule));
}

function splitConditions(rule: Rule | null): Rule[] {
  if (!rule) return [];
  return 'and' in rule ? rule.and : [rule];
}

const joinConditions = (conditions: Rule[]) =>
  conditions.length > 1 ? { and: conditions } : (conditions[0] ?? null);
const isSignInCondition = (rule: Rule): boolean => 'signedIn' in rule && rule.signedIn;

export function toRule({ signedIn, scopes: text, match, matches }: RuleForm): Rule | null {
  const scopes = text.split(/[\s,]+/).filter(Boolean);
  return joinConditions([
    ...(signedIn ? [{ signedIn }] : []),
    ...(scopes.length ? [{ scopes, match }] : []),
    ...matches.map(toComparison),
  ]);
}

/** Returns undefined if the form can't express `rule` exactly. */
export function toRuleForm(rule: Rule | null): RuleForm | undefined {
  const form: RuleForm = { ...EMPTY_RULE_FORM, matches: [] };
  for (const condition of splitConditions(rule)) {
    const match = 'op' in condition && toAttributeMatch(condition);
    if (match) form.matches.push(match);
    else if (isSignInCondition(condition)) form.signedIn = true;
    else if ('scopes' in condition && !form.scopes && !condition.scopes.join('').includes(','))
      Object.assign(form, { scopes: condition.scopes.join(' '), match: condition.match ?? 'all' });
    else return undefined;
  }
  return form;
}

export const requiresSignIn = (rule: Rule | null): boolean => splitConditions(rule).some(isSignInCondition);

/** Adds or removes the sign-in condition, and keeps the other conditions of any rule. */
export const withSignIn = (rule: Rule | null, signedIn: boolean): Rule | null =>
  joinConditions([
    ...(signedIn ? [{ signedIn }] : []),
    ...splitConditions(rule).filter((condition) => !isSignInCondition(condition)),
  ]);
