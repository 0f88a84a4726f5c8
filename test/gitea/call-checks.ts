// What a model can know. Each check reads only the Chat Completions request that the model is answering.

export interface ToolCall {
  name: string;
  args: Record<string, unknown>;
}

export interface ToolResult {
  toolName: string;
  text: string;
  /** The JSON on the last line, after any notes. */
  data: any;
}

/** The tools whose results show each kind of id, and the field that has it. Small integers occur in any result. */
const ID_SOURCES = {
  issue: { tools: /_(list|search)_issues$/, field: 'number' },
  label: { tools: /_list_labels$/, field: 'id' },
  milestone: { tools: /_get_milestones_list$/, field: 'id' },
  comment: { tools: /_get_comments$/, field: 'id' },
  branch: { tools: /_list_branches$/, field: 'name' },
};
type IdKind = keyof typeof ID_SOURCES | 'owner' | 'repo';

const ARGUMENT_KINDS: Record<string, IdKind> = {
  owner: 'owner',
  repo: 'repo',
  index: 'issue',
  labels: 'label',
  milestone: 'milestone',
  id: 'comment',
  branch: 'branch',
  head: 'branch',
  base: 'branch',
};

const PAGE_STATE = /<page_state>(.*?)<\/page_state>/gs;

function parseLastLine(text: string): unknown {
  try {
    return JSON.parse(text.trim().split('\n').at(-1)!);
  } catch {
    return undefined;
  }
}

const readUserText = (request: any): string =>
  request.messages.flatMap(({ role, content }: any) => (role === 'user' ? content : [])).join('\n');

export const findToolDefinition = (request: any, name: string) =>
  request.tools?.find((tool: any) => tool.function.name === name)?.function;

/** Whether the outline in the definition of `search-tools` has `name`, as `shop_{orders,products}_list` has two. */
function isOutlined(request: any, name: string): boolean {
  const { names } = findToolDefinition(request, 'search-tools').parameters.properties;
  const patterns: string[] = names.description.split(/\s+/);
  return patterns
    .filter((pattern) => /^[\w{},]+$/.test(pattern))
    .map((pattern) => pattern.replaceAll('{', '(').replaceAll('}', ')').replaceAll(',', '|'))
    .some((source) => new RegExp(`^(${source})$`).test(name));
}

/** Merges the page's context from each `<page_state>` block. */
export function readContext(request: any): Record<string, any> {
  const states = readUserText(request).matchAll(PAGE_STATE);
  return Object.assign({}, ...states.map(([, json]) => JSON.parse(json!).context));
}

export function listToolResults({ messages }: any): ToolResult[] {
  const calls = messages.flatMap((message: any) => message.tool_calls ?? []);
  return messages
    .filter(({ role }: any) => role === 'tool')
    .map(({ tool_call_id, content }: any) => ({
      toolName: calls.find(({ id }: any) => id === tool_call_id).function.name,
      text: content,
      data: parseLastLine(content),
    }));
}

/** The ids of `kind` in the results, the context and the visitor's own references, such as `owner/repo#1`. */
function listShownIds(request: any, kind: IdKind): unknown[] {
  const context = readContext(request);
  const words = readUserText(request).replaceAll(PAGE_STATE, '');
  if (kind === 'owner' || kind === 'repo') {
    const references = words.matchAll(/(?<owner>\w+)\/(?<repo>\w+)/g);
    return [context[kind], ...references.map(({ groups }) => groups![kind])];
  }
  const { tools, field } = ID_SOURCES[kind];
  const resultIds = listToolResults(request)
    .filter(({ toolName, data }) => tools.test(toolName) && Array.isArray(data))
    .flatMap(({ data }) => data.map((record: any) => record[field]));
  if (kind !== 'issue') return resultIds;
  return [...resultIds, context.index, ...words.matchAll(/#(\d+)/g).map(([, index]) => Number(index))];
}

/** Throws unless `request` defines the tool and each argument of `call`, and has shown each id and tool name in it. */
export function assertCallIsGrounded(request: any, { name, args }: ToolCall): void {
  const definition = findToolDefinition(request, name);
  if (!definition) throw new Error(`Tool "${name}" was neither given nor loaded.`);
  for (const toolName of name === 'search-tools' ? (args.names as string[]) : [])
    if (!findToolDefinition(request, toolName) && !isOutlined(request, toolName))
      throw new Error(`Tool "${toolName}" is not in the outline.`);
  for (const [argument, value] of Object.entries(args)) {
    if (!definition.parameters.properties[argument])
      throw new Error(`Argument "${argument}" is not in the definition of "${name}".`);
    const kind = ARGUMENT_KINDS[argument];
    for (const id of [value].flat()) {
      // An unclassified number could be an id, so it fails too.
      const isGrounded = kind ? listShownIds(request, kind).includes(id) : typeof id !== 'number';
      if (!isGrounded)
        throw new Error(`Argument "${argument}" of "${name}" has the id ${id}, which was not shown.`);
    }
  }
}
