import { toSnakeCase } from '../../protocol/tools/names.ts';

/** Returns `<source>_<name>` in snake case. The result may exceed the maximum length of a tool name. */
export function buildImportedName(source: string, name: string): string {
  return `${toSnakeCase(source)}_${toSnakeCase(name)}`;
}
