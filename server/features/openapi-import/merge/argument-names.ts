// Keeps the owner's settings attached to their arguments when the document renames a parameter.
import type { Rule } from '../../../../protocol/rules.ts';
import type { HttpTool } from '../../../../protocol/tools/http.ts';
import { listPlaceholders, splitTemplate } from '../../../../tool-runtime/http/template/placeholders.ts';
import { omitParameterNames } from './operation-paths.ts';
import type { FieldVersions } from './merge-fields.ts';
import { getFieldKey, listFieldPlaceholders, renameArguments, type RequestFields } from './request-fields.ts';

function listRuleArguments(rule: Rule): string[] {
  if ('arg' in rule) return [rule.arg];
  if ('not' in rule) return listRuleArguments(rule.not);
  return ('and' in rule ? rule.and : 'or' in rule ? rule.or : []).flatMap(listRuleArguments);
}

/** The arguments, or dotted paths into them, that the mode rules, the quotas and the question of `tool` name. */
export const listSettingArguments = ({ modeRules, quotas, confirm }: HttpTool): string[] => [
  ...(modeRules ?? []).flatMap(({ when }) => listRuleArguments(when)),
  ...(quotas ?? []).flatMap(({ sumArgument }) => sumArgument ?? []),
  ...listPlaceholders(splitTemplate(confirm ?? '')),
];

/** The arguments whose schema the owner has edited, or that a template of the owner's uses. */
export const listEditedArguments = ({ current, matchesBase }: FieldVersions): string[] =>
  [...current]
    .filter(([key, field]) => !matchesBase(key, field))
    .flatMap(([, field]) => (field.kind === 'argument' ? field.name : listFieldPlaceholders(field)));

/** Pairs the names of the arguments that fill the same position of the request, and that the document has renamed. */
function listRenames({ current, imported, matchesBase }: FieldVersions) {
  return [...imported].flatMap(([key, field]) => {
    const currentField = current.get(key);
    if (typeof field.value !== 'string' || typeof currentField?.value !== 'string') return [];
    if (field.value === currentField.value || !matchesBase(key, currentField)) return [];
    if (omitParameterNames(field.value) !== omitParameterNames(currentField.value)) return [];
    const oldNames = listFieldPlaceholders(currentField);
    return listFieldPlaceholders(field)
      .map((newName, index) => ({ newName, oldName: oldNames[index]! }))
      .filter(({ newName, oldName }) => newName !== oldName);
  });
}

/**
 * Returns the imported fields, with the former argument names if one of `referencedNames` was renamed. The name is
 * not sent, so only the model sees the difference. Rewriting the settings instead would reset a quota's total, which is
 * stored by argument name. Returns undefined if a former name now belongs to another parameter.
 */
export function keepReferencedNames(
  versions: FieldVersions,
  referencedNames: ReadonlySet<string>,
): RequestFields | undefined {
  const { imported } = versions;
  const renames = listRenames(versions);
  if (!renames.some(({ oldName }) => referencedNames.has(oldName))) return imported;
  const oldNames = Object.fromEntries(renames.map(({ newName, oldName }) => [newName, oldName]));
  const isTaken = (name: string) =>
    imported.has(getFieldKey('argument', name)) && !Object.hasOwn(oldNames, name);
  return renames.some(({ oldName }) => isTaken(oldName)) ? undefined : renameArguments(imported, oldNames);
}
