// Checks that a tool's mode rules and quotas name its arguments. A misspelt name would make a rule unknown for every call.
import { formatPath, type ErrorIssue } from '../../../protocol/errors.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { Governance } from '../../../protocol/policy.ts';
import type { Comparison, Rule } from '../../../protocol/rules.ts';
import type { Tool } from '../../../protocol/tools/tool.ts';
import { createValidationError, quoteInput } from '../../platform/errors.ts';
import { findArgumentSchemas, getJsonType, mayHaveType } from '../argument-schemas.ts';
import { getExecutor, type RemoteExecutors } from '../executors/remote-executor.ts';

type Path = (string | number)[];

const createIssue = (path: Path, message: string): ErrorIssue[] => [{ path: formatPath(path), message }];

const describeMissingArgument = (name: string) => `This tool has no argument ${quoteInput(name)}`;

function listComparisonIssues(
  { arg, op, value }: Comparison & { arg: string },
  inputSchema: JsonObject,
  path: Path,
): ErrorIssue[] {
  const schemas = findArgumentSchemas(inputSchema, arg);
  if (!schemas.length) return createIssue([...path, 'arg'], describeMissingArgument(arg));
  if (op === 'exists') return [];
  const isList = mayHaveType(schemas, 'array');
  const canCompare = (type: string) =>
    op === 'contains'
      ? (type === 'string' && mayHaveType(schemas, type)) ||
        (isList && mayHaveType(findArgumentSchemas(inputSchema, arg, ['0']), type))
      : mayHaveType(schemas, type);
  const wrongType = (op === 'in' ? (value as unknown[]) : [value])
    .map(getJsonType)
    .find((type) => !canCompare(type));
  return wrongType
    ? createIssue(
        [...path, 'value'],
        `"${op}" can’t compare the argument ${quoteInput(arg)} with a value of the type ${wrongType}`,
      )
    : [];
}

function listRuleIssues(rule: Rule, inputSchema: JsonObject, path: Path): ErrorIssue[] {
  if ('arg' in rule) return listComparisonIssues(rule, inputSchema, path);
  if ('not' in rule) return listRuleIssues(rule.not, inputSchema, [...path, 'not']);
  if (!('and' in rule || 'or' in rule)) return [];
  const [key, operands] = 'and' in rule ? ['and', rule.and] : ['or', rule.or];
  return operands.flatMap((operand, index) => listRuleIssues(operand, inputSchema, [...path, key, index]));
}

function listSumIssues(name: string, inputSchema: JsonObject, path: Path): ErrorIssue[] {
  const schemas = findArgumentSchemas(inputSchema, name);
  if (!schemas.length) return createIssue(path, describeMissingArgument(name));
  return mayHaveType(schemas, 'number')
    ? []
    : createIssue(path, `The argument ${quoteInput(name)} is not a number`);
}

export function listArgumentPolicyIssues(
  { modeRules, quotas }: Pick<Governance, 'modeRules' | 'quotas'>,
  inputSchema: JsonObject,
): ErrorIssue[] {
  return [
    ...(modeRules ?? []).flatMap(({ when }, index) =>
      listRuleIssues(when, inputSchema, ['modeRules', index, 'when']),
    ),
    ...(quotas ?? []).flatMap(({ sumArgument }, index) =>
      sumArgument ? listSumIssues(sumArgument, inputSchema, ['quotas', index, 'sumArgument']) : [],
    ),
  ];
}

/**
 * Throws a validation error for each issue that `tool` has and `before` did not. An issue that a re-import caused
 * therefore blocks no other change. An ability is not checked, since only its page has its schema.
 */
export function assertValidArgumentPolicy(
  executors: RemoteExecutors,
  tool: Tool,
  before: Tool | undefined,
): void {
  const listIssues = (record: Tool | undefined) =>
    record && record.kind !== 'ability' && (record.modeRules ?? record.quotas)
      ? listArgumentPolicyIssues(record, getExecutor(executors, record).describe(record).inputSchema)
      : [];
  const previousMessages = new Set(listIssues(before).map(({ message }) => message));
  const newIssues = listIssues(tool).filter(({ message }) => !previousMessages.has(message));
  if (newIssues.length) throw createValidationError(newIssues);
}
