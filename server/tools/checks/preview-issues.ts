// Validates a tool's `preview` and `confirm`, which refer to its own arguments and to another tool.
import { isDeepStrictEqual } from 'node:util';
import { formatPath, type ErrorIssue } from '../../../protocol/errors.ts';
import { getPermission, getSideEffect } from '../../../protocol/policy.ts';
import { getPreviewPath, type PreviewConfig } from '../../../protocol/tools/preview.ts';
import type { RemoteTool, Tool } from '../../../protocol/tools/tool.ts';
import { flattenSchema, toArray } from '../../../protocol/display/schema.ts';
import { getDeclaredArguments } from '../../../tool-runtime/http/template/arguments.ts';
import { listPlaceholders, splitTemplate } from '../../../tool-runtime/http/template/placeholders.ts';
import type { Snapshot } from '../../catalog/snapshot.ts';
import { createValidationError, quoteInput } from '../../platform/errors.ts';
import { findGoverningSource } from '../../catalog/import-source.ts';
import { getToolSchema } from '../inheritance/argument-paths.ts';
import { listBoundArguments } from '../inheritance/inherit.ts';

type Tools = Pick<Snapshot, 'tools' | 'apis' | 'mcpServers'>;

/** A name may be a dotted path into an argument. */
function listUnknownArguments(tool: RemoteTool, names: string[]): string[] {
  const declared = getDeclaredArguments(getToolSchema(tool));
  const isDeclared = (name: string) => declared.names.has(name) || declared.names.has(name.split('.')[0]!);
  return declared.isOpen ? [] : names.filter((name) => !isDeclared(name));
}

function listPlaceholderIssues(tool: RemoteTool, path: string, names: string[]): ErrorIssue[] {
  return listUnknownArguments(tool, names).map((name) => ({
    path,
    message: `{{${name}}} names no argument of this tool`,
  }));
}

function listReadIssues(snapshot: Tools, name: string, { tool, args }: PreviewConfig): ErrorIssue[] {
  const readTool = snapshot.tools.get(tool);
  const readName = quoteInput(tool);
  if (tool === name) return [{ path: 'preview.tool', message: 'A tool can’t be its own preview' }];
  if (!readTool || readTool.kind === 'ability')
    return [{ path: 'preview.tool', message: `There is no HTTP or MCP tool named ${readName}` }];
  const permission = getPermission(readTool);
  if (getSideEffect(permission) !== 'read')
    return [
      {
        path: 'preview.tool',
        message: `Expected a tool with no side effect, but ${readName} has the permission "${permission}"`,
      },
    ];

  const schema = getToolSchema(readTool);
  const source = findGoverningSource(snapshot, tool, readTool);
  const boundPaths = source ? listBoundArguments(readTool, source) : [];
  const requiredNames = toArray(flattenSchema(schema, schema).required).map(String);
  return [
    ...listUnknownArguments(readTool, Object.keys(args)).map((key) => ({
      path: formatPath(['preview', 'args', key]),
      message: `${readName} has no such argument`,
    })),
    ...requiredNames
      .filter(
        (key) =>
          !Object.hasOwn(args, key) && !boundPaths.some((path) => (path.container ?? path.name) === key),
      )
      .map((key) => ({
        path: formatPath(['preview', 'args', key]),
        message: `${readName} requires this argument`,
      })),
  ];
}

function listQuestionIssues(tool: RemoteTool, template: string): ErrorIssue[] {
  const names = listPlaceholders(splitTemplate(template));
  const argumentNames = names.filter((name) => getPreviewPath(name) === undefined);
  const issues = listPlaceholderIssues(tool, 'confirm', argumentNames);
  if (!tool.preview && argumentNames.length < names.length)
    issues.push({ path: 'confirm', message: 'A {{preview.…}} placeholder needs a preview' });
  return issues;
}

/** Lists what is wrong with the `preview` and `confirm` of the tool `name` in `snapshot`. */
export function listPreviewIssues(snapshot: Tools, name: string): ErrorIssue[] {
  const tool = snapshot.tools.get(name);
  if (!tool || tool.kind === 'ability') return [];
  const { preview, confirm } = tool;
  return [
    ...(preview ? listReadIssues(snapshot, name, preview) : []),
    ...Object.entries(preview?.args ?? {}).flatMap(([key, template]) =>
      listPlaceholderIssues(
        tool,
        formatPath(['preview', 'args', key]),
        listPlaceholders(splitTemplate(JSON.stringify(template))),
      ),
    ),
    ...(confirm ? listQuestionIssues(tool, confirm) : []),
  ];
}

function getPreviewInputs(tool: Tool | undefined): unknown[] | undefined {
  if (!tool || tool.kind === 'ability') return undefined;
  return [tool.preview ?? null, tool.confirm ?? null, getToolSchema(tool)];
}

/**
 * Throws a validation error if `draft` changes the `preview`, `confirm` or arguments of the tool `name` and leaves
 * them inconsistent. A change to the read tool never blocks a save: the preview is then `unavailable`.
 */
export function assertValidPreview({ base, current }: { base: Tools; current: Tools }, name: string): void {
  const issues = listPreviewIssues(current, name);
  if (!issues.length) return;
  const [before, after] = [base, current].map(({ tools }) => getPreviewInputs(tools.get(name)));
  if (!isDeepStrictEqual(before, after)) throw createValidationError(issues);
}
