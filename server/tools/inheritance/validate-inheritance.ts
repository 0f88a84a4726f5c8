// Checks that a catalog change leaves each tool consistent with its import or MCP server.
import { isDeepStrictEqual } from 'node:util';
import type { RemoteTool, Tool } from '../../../protocol/tools/tool.ts';
import { TemplateError } from '../../../tool-runtime/http/template/placeholders.ts';
import type { Draft, RecordChange } from '../../catalog/draft.ts';
import { findGoverningSource, hasSourceSettings, type ImportSource } from '../../catalog/import-source.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { createConflictError, createFieldError, quoteInput } from '../../platform/errors.ts';
import { assertNoInlineCredentials, isForbiddenBrowserHeader, resolveRunsOn } from '../executors/remote.ts';
import { getToolSchema, listDeclaredNames } from './argument-paths.ts';
import { resolveBoundValue } from './bound-values.ts';
import { getToolUrl, inheritSourceSettings, listBoundArguments } from './inherit.ts';
import { validateSourceSettings } from './validate-settings.ts';
import type { BoundArgument } from '../resolved-tool.ts';
import { scanPlaceholders } from '../../../tool-runtime/http/template/user-placeholders.ts';

interface Member {
  name: string;
  tool: RemoteTool;
  source: ImportSource;
}

const describeSource = ({ collection, name }: ImportSource): string =>
  `the ${collection === 'apis' ? 'import' : 'MCP server'} ${quoteInput(name)}`;

const isSameSource = (a: ImportSource, b: ImportSource | undefined): boolean =>
  a.collection === b?.collection && a.name === b.name;

function findMember(snapshot: Snapshot, name: string): Member | undefined {
  const tool = snapshot.tools.get(name);
  const source = tool && findGoverningSource(snapshot, name, tool);
  return source && tool.kind !== 'ability' ? { name, tool, source } : undefined;
}

/** The fields that validation reads. Other changes skip it, so that an invalid tool can still be disabled. */
const getDefinition = (tool: Tool | undefined): unknown =>
  tool &&
  tool.kind !== 'ability' && [
    tool.source,
    tool.runsOn,
    getToolSchema(tool),
    tool.kind === 'http' ? tool.request : tool.url,
  ];

function assertConvertible({ name, tool }: Member, argument: BoundArgument): void {
  if (scanPlaceholders(argument.template).length) return;
  try {
    resolveBoundValue(tool, argument, { user: null });
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    throw createFieldError(
      `boundArguments.${argument.boundName}`,
      `The value does not have the type of ${quoteInput(argument.name)} in the tool ${quoteInput(name)}`,
    );
  }
}

function validateMember(member: Member): void {
  const { name, tool, source } = member;
  const inheritance = inheritSourceSettings(tool, source);
  const { headers, publicValues } = source.record;
  if (resolveRunsOn(tool, getToolUrl(tool)) === 'browser') {
    const forbiddenHeader = Object.keys(headers ?? {}).find(isForbiddenBrowserHeader);
    if (forbiddenHeader)
      throw createFieldError(`headers.${forbiddenHeader}`, 'The browser sets this header itself');
    assertNoInlineCredentials('tools', {
      headers,
      boundArguments: inheritance.tool.boundArguments,
      publicValues,
    });
  }
  const credential = inheritance.misroutedCredential;
  if (credential)
    throw createFieldError(
      credential.field,
      `This credential of ${describeSource(source)} may be sent only to ${credential.origin || 'the origin of its baseUrl'}, and the tool ${quoteInput(name)} calls another origin`,
    );
  for (const argument of inheritance.boundArguments) assertConvertible(member, argument);
}

/** Throws if an enabled tool has lost a bound argument and gained an unbound one, as it does in a rename. */
function assertNoBoundArgumentRenamed(before: Tool | undefined, { name, tool, source }: Member): void {
  if (!tool.enabled || !before || before.kind === 'ability') return;
  const boundArguments = listBoundArguments(tool, source);
  const lost = listBoundArguments(before, source).find(
    ({ boundName }) => !boundArguments.some((argument) => argument.boundName === boundName),
  );
  const [gainedName] = new Set(listDeclaredNames(getToolSchema(tool))).difference(
    new Set([
      ...listDeclaredNames(getToolSchema(before)),
      ...boundArguments.map((argument) => argument.name),
    ]),
  );
  if (lost && gainedName !== undefined)
    throw createConflictError(
      `The tool ${quoteInput(name)} loses the argument ${quoteInput(lost.name)}, which ${describeSource(source)} binds, and gains ${quoteInput(gainedName)}. Bind that name too, or switch the tool off before this change.`,
    );
}

/** Throws for a name of `boundNames` that no tool of `tools` has. A misspelt name would leave the real argument open. */
export function assertBoundNamesUsed(source: ImportSource, tools: RemoteTool[], boundNames: string[]): void {
  const usedNames = new Set(
    tools.flatMap((tool) => listBoundArguments(tool, source)).map(({ boundName }) => boundName),
  );
  const unusedName = boundNames.find((name) => !usedNames.has(name));
  if (unusedName !== undefined)
    throw createFieldError(
      `boundArguments.${unusedName}`,
      `No tool of ${describeSource(source)} has this argument`,
    );
}

function validateSource({ base, current }: Draft, source: ImportSource): void {
  validateSourceSettings(source);
  const { record } = source;
  if (!('tools' in record) && resolveRunsOn(record, record.url) === 'browser')
    assertNoInlineCredentials('mcpServers', { ...record, listUrl: null });
  const members = [...current.tools.keys()]
    .flatMap((name) => findMember(current, name) ?? [])
    .filter((member) => isSameSource(source, member.source));
  for (const member of members) validateMember(member);
  // A new MCP server has no tools yet. Its names are checked when tools are imported.
  if (!members.length) return;
  const previous = base[source.collection].get(source.name)?.boundArguments ?? {};
  assertBoundNamesUsed(
    source,
    // An MCP tool's pending schema counts, so that a new name can be bound before the change is accepted.
    members.flatMap(({ tool }) =>
      tool.kind === 'mcp' && tool.change ? [tool, { ...tool, inputSchema: tool.change.inputSchema }] : tool,
    ),
    Object.keys(source.record.boundArguments ?? {}).filter((name) => !Object.hasOwn(previous, name)),
  );
}

/** Throws if the tool `name` remains, but has left a source whose settings the change does not clear. */
function assertStillMember({ base, current }: Draft, name: string): void {
  const before = findMember(base, name);
  if (!before || !current.tools.has(name) || isSameSource(before.source, findMember(current, name)?.source))
    return;
  const record = current[before.source.collection].get(before.source.name);
  if (record && !hasSourceSettings(record)) return;
  throw createFieldError(
    'source',
    `The tool ${quoteInput(name)} would lose the rule, headers and bound arguments of ${describeSource(before.source)}. Keep its source, or delete the tool`,
  );
}

/** Validates one record that `draft` changes. Call it once `draft` is complete. Throws an `ApiError`. */
export function validateInheritanceChange(draft: Draft, { collection, name }: RecordChange): void {
  const { base, current } = draft;
  if (collection === 'apis' || collection === 'mcpServers') {
    const record = current[collection].get(name);
    if (record && hasSourceSettings(record)) validateSource(draft, { collection, name, record });
    for (const toolName of base.tools.keys()) assertStillMember(draft, toolName);
  } else if (collection === 'tools') {
    assertStillMember(draft, name);
    const member = findMember(current, name);
    const before = base.tools.get(name);
    if (!member || isDeepStrictEqual(getDefinition(before), getDefinition(member.tool))) return;
    validateMember(member);
    assertNoBoundArgumentRenamed(before, member);
  }
}

/** `validateInheritanceChange` for each change of `draft`. */
export function validateInheritance(draft: Draft): void {
  for (const change of draft.listChanges()) validateInheritanceChange(draft, change);
}
