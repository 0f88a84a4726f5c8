import { z } from 'zod';
import { READ_RESULT_TOOL_NAME } from '../../../protocol/results/model-text.ts';
import { parseInput } from '../../platform/errors.ts';
import type { BuiltInTool } from '../built-in-tool.ts';
import { readStoredResult, ResultSelection, SELECTION_PROPERTIES } from '../results/read-stored-result.ts';

const Arguments = ResultSelection.extend({ result: z.coerce.number().int().min(0) });

/** `read-result` gives the model more of a stored result, without running its call again. */
export const readResultTool: BuiltInTool = {
  name: READ_RESULT_TOOL_NAME,
  description: 'Reads more of an earlier tool result that was shortened.',
  inputSchema: {
    type: 'object',
    properties: {
      result: { type: 'integer', description: 'The number that it gave' },
      ...SELECTION_PROPERTIES,
    },
    required: ['result'],
  },

  isOffered: ({ hasReadableResults }) => hasReadableResults,

  async execute(args, context) {
    const { result: seq, ...selection } = parseInput(Arguments, args);
    return { text: readStoredResult(await context.loadResult(seq), selection) };
  },
};
