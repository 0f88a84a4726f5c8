import { getComparedValue, type Rule } from '../../../protocol/rules.ts';
import { getSubject, type AttributeMatch } from './rule-form.ts';

export const OPERATOR_LABELS: Record<AttributeMatch['op'], string> = {
  eq: 'is',
  ne: 'is not',
  in: 'is one of',
  contains: 'contains',
  startsWith: 'starts with',
  endsWith: 'ends with',
  gt: 'is more than',
  gte: 'is at least',
  lt: 'is less than',
  lte: 'is at most',
  exists: 'is present',
  missing: 'is missing',
};

export function describeCondition(rule: Rule): string {
  const describeOperand = (operand: Rule) =>
    'and' in operand || 'or' in operand ? `(${describeCondition(operand)})` : describeCondition(operand);
  if ('and' in rule) return rule.and.map(describeOperand).join(' and ');
  if ('or' in rule) return rule.or.map(describeOperand).join(' or ');
  if ('not' in rule) return `not (${describeCondition(rule.not)})`;
  if ('signedIn' in rule) return rule.signedIn ? 'signed in' : 'not signed in';
  if ('scopes' in rule)
    return `has ${rule.scopes.length === 1 ? 'the scope' : `${rule.match ?? 'all'} of the scopes`} ${rule.scopes.join(', ')}`;
  const { source, name } = getSubject(rule);
  const subject = source === 'arg' ? name : `${source} ${name}`;
  return rule.op === 'exists'
    ? `${subject} ${OPERATOR_LABELS[rule.value === false ? 'missing' : 'exists']}`
    : `${subject} ${OPERATOR_LABELS[rule.op]} ${JSON.stringify(getComparedValue(rule))}`;
}

export const describeRule = (rule: Rule | null): string =>
  rule ? describeCondition(rule).replace(/^./, (firstLetter) => firstLetter.toUpperCase()) : 'Everyone';
