// The parents within which an ID is meant, such as the repository of an issue.
import { getOwnProperty, type JsonObject } from '../../../protocol/json.ts';
import { toArray } from '../../../protocol/display/schema.ts';
import { isScalar } from './record-data.ts';
import { describeResource, toNoun, type Collection, type ToolInvocation } from './resource.ts';

/** The identifier of each parent, by its noun. */
export type Scope = Map<string, string>;

const PARENT_ARGUMENT =
  /^(owner|repo|repository|project|workspace|org|organization|team|account|tenant|board|space|site|store)(_?(name|key|slug))?$/i;
const ID_SUFFIX = /(?<=.)(_id|Id|ID)$/;
const MAX_SCOPE_ARGUMENTS = 20;

function toScope(values: JsonObject, isParent: (name: string) => boolean): Scope {
  return new Map(
    Object.entries(values)
      .values()
      .filter(([name, value]) => isScalar(value) && isParent(name))
      .take(MAX_SCOPE_ARGUMENTS)
      .map(([name, value]) => [toNoun(name.replace(ID_SUFFIX, '')), String(value)]),
  );
}

export function getPathScope(collections: Collection[], { args }: ToolInvocation): Scope {
  return new Map(
    collections
      .filter(({ parameters }) => parameters.length)
      .map(({ noun, parameters }) => [noun, parameters.map((name) => getOwnProperty(args, name)).join('/')]),
  );
}

/** The fields of a record that name its parents, as a list across parents gives them. */
export const getFieldScope = (fields: JsonObject): Scope =>
  toScope(fields, (name) => ID_SUFFIX.test(name) || PARENT_ARGUMENT.test(name));

/** The arguments outside the path that select a parent. Each required argument of a list counts as one. */
export function getArgumentScope({ tool, args }: ToolInvocation): Scope {
  const { collections, operation, isList } = describeResource(tool);
  const pathParameters = collections.flatMap(({ parameters }) => parameters);
  const requiredNames = operation === 'read' && isList ? toArray(tool.inputSchema.required) : [];
  const isParent = (name: string) =>
    PARENT_ARGUMENT.test(name) || ID_SUFFIX.test(name) || requiredNames.includes(name);
  return toScope(args, (name) => !pathParameters.includes(name) && isParent(name));
}

export const isSubscope = (scope: Scope, other: Scope): boolean =>
  scope.entries().every(([noun, id]) => other.get(noun) === id);

export const hasScopeConflict = (scope: Scope, other: Scope): boolean =>
  scope.entries().some(([noun, id]) => (other.get(noun) ?? id) !== id);
