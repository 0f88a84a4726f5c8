import type { Tool } from '../../../../../protocol/tools/tool.ts';
import {
  selectTools,
  type ToolSelectionInput,
} from '../../../../../server/assistant/tool-selection/select-tools.ts';
import type { Snapshot } from '../../../../../server/catalog/snapshot.ts';
import type { Entry } from '../../../../../server/conversations/entries.ts';
import {
  addLoadedTools,
  EMPTY_TOOL_SET,
  parseToolSet,
  serializeToolSet,
} from '../../../../../server/conversations/tool-set.ts';
import {
  createHttpRecord,
  createPage,
  createSnapshot,
  createToolServices,
  GUEST,
} from '../../tools/fixture.ts';

const RESOURCES =
  'cable circuit cluster contact invoice license parcel prefix printer router tenant ticket'.split(' ');
const GROUPS = 'alpha bravo delta gamma omega'.split(' ');
const OPERATIONS = ['list', 'get', 'create', 'close'];

/** 240 tools, with names such as `alpha_invoice_close`. */
export const LARGE_CATALOG: Record<string, Tool> = Object.fromEntries(
  GROUPS.flatMap((group) => RESOURCES.map((resource) => `${group}_${resource}`)).flatMap((resource) =>
    OPERATIONS.map((operation) => {
      const properties = Object.fromEntries(
        Array.from({ length: 12 }, (_, index) => [`field${index}`, { type: 'string' }]),
      );
      const inputSchema = { type: 'object', properties };
      return [
        `${resource}_${operation}`,
        createHttpRecord({ description: `${operation} ${resource}.`, inputSchema }),
      ];
    }),
  ),
);

export function createBudgetedSnapshot(tools: Record<string, Tool>, toolCharacters = 40_000): Snapshot {
  const snapshot = createSnapshot(tools);
  return {
    ...snapshot,
    settings: { ...snapshot.settings, limits: { ...snapshot.settings.limits, toolCharacters } },
  };
}

/** Runs the selection of successive requests, which share only the stored tool set. `json` is what OpenAI receives. */
export function createConversation(snapshot: Snapshot, overrides: Partial<ToolSelectionInput> = {}) {
  const services = createToolServices();
  const input: ToolSelectionInput = {
    snapshot,
    page: createPage(),
    visitor: GUEST,
    provider: 'openai',
    entries: [],
    ...overrides,
  };
  let lastSeq = 0;

  function runStep() {
    const selection = selectTools(services, input);
    input.toolSet = selection.toolSet && parseToolSet(serializeToolSet(selection.toolSet));
    const { tools, builtInToolNames } = selection;
    const names = tools.map(({ name }) => name).filter((name) => !builtInToolNames.includes(name));
    const getTool = (name: string): any => tools.find((tool) => tool.name === name);
    return {
      ...selection,
      names,
      getTool,
      json: JSON.stringify(tools).replaceAll('"inputSchema"', '"parameters"'),
    };
  }

  function addEntry(entry: object): void {
    input.entries = [...input.entries, { ...entry, id: `entry${++lastSeq}`, seq: lastSeq } as Entry];
  }

  return {
    input,
    services,
    runStep,
    addCall: (name: string) =>
      addEntry({ type: 'assistant', parts: [{ type: 'tool', id: 'a', name, input: '{}' }] }),
    send(text: string) {
      addEntry({ type: 'visitor', text });
      return runStep();
    },
    load(...names: string[]) {
      input.toolSet = addLoadedTools(
        input.toolSet ?? EMPTY_TOOL_SET,
        names.map((name) => ({ name, isFull: true })),
      );
      return runStep();
    },
  };
}
