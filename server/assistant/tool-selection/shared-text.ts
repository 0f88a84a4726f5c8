// Finds the text that many tools of a catalog repeat, so that a request states it once.
import { isObject } from '../../../protocol/json.ts';
import type { ToolDefinition } from '../../tools/resolved-tool.ts';
import { listWords, splitSentences, tightenText } from './tight-text.ts';

export interface SharedText {
  /** The usual description of a parameter in lowercase, by its name. */
  parameterDescriptions: ReadonlyMap<string, string>;
  /** Sentences from the descriptions of tools and of object parameters. */
  sentences: ReadonlySet<string>;
  /** Both of them, as the model reads them. */
  legend: string;
}

interface Repetition {
  /** Undefined for a sentence. */
  parameterName?: string;
  text: string;
  count: number;
}

export const NO_SHARED_TEXT: SharedText = {
  parameterDescriptions: new Map(),
  sentences: new Set(),
  legend: '',
};

/** A sample keeps the cost independent of the catalog's size. */
const MAX_SAMPLED_TOOLS = 128;
const MIN_REPETITIONS = 5;
/** A shorter sentence, such as "Deprecated.", stays with its tool. */
const MIN_SENTENCE_LENGTH = 25;
const MAX_TEXT_LENGTH = 400;
/** The share of a parameter's uses that must have one description, since the others are read as having it too. */
const MIN_USUAL_SHARE = 2 / 3;
const PARAMETERS_HEADING = ' Usual meanings of parameters: ';
const SENTENCES_HEADING = ' Said of several tools: ';

/** The stride is irrational, so that the sample does not follow a repeating pattern of operations. */
function sampleTools(tools: ToolDefinition[]): ToolDefinition[] {
  if (tools.length <= MAX_SAMPLED_TOOLS) return tools;
  const getIndex = (step: number): number => Math.floor(((step * Math.SQRT2) % 1) * tools.length);
  return Array.from({ length: MAX_SAMPLED_TOOLS }, (_, step) => tools[getIndex(step)]!);
}

function listRepetitions(tools: ToolDefinition[]): Repetition[] {
  const repetitions = new Map<string, Repetition>();
  const useCounts = new Map<string | undefined, number>();

  function countText(text: string, parameterName?: string): void {
    repetitions.getOrInsert(`${parameterName ?? ''}\n${text}`, { parameterName, text, count: 0 }).count++;
  }

  for (const { description, inputSchema } of sampleTools(tools)) {
    const sentences = new Set(splitSentences(description, MAX_TEXT_LENGTH));
    for (const [name, schema] of Object.entries(
      isObject(inputSchema.properties) ? inputSchema.properties : {},
    )) {
      useCounts.set(name, (useCounts.get(name) ?? 0) + 1);
      if (!isObject(schema) || typeof schema.description !== 'string') continue;
      if (!schema.properties) countText(schema.description, name);
      else
        for (const sentence of splitSentences(schema.description, MAX_TEXT_LENGTH)) sentences.add(sentence);
    }
    for (const sentence of sentences) if (sentence.length >= MIN_SENTENCE_LENGTH) countText(sentence);
  }
  return [...repetitions.values()].filter(
    ({ parameterName, count }) =>
      count >= Math.max(MIN_REPETITIONS, MIN_USUAL_SHARE * (useCounts.get(parameterName) ?? 0)),
  );
}

/** Returns the most repeated text of `tools` whose legend fits in `maxLength`. Other text stays in each definition. */
export function findSharedText(tools: ToolDefinition[], maxLength: number): SharedText {
  const parameterDescriptions = new Map<string, string>();
  const sentences = new Set<string>();
  const parameterLines: string[] = [];
  let remainingLength = maxLength - PARAMETERS_HEADING.length - SENTENCES_HEADING.length;
  for (const { parameterName, text } of listRepetitions(tools).sort((a, b) => b.count - a.count)) {
    const line = parameterName === undefined ? text : `${parameterName}: ${text.replace(/\s+/g, ' ')}`;
    const isRedundant = !tightenText(text, MAX_TEXT_LENGTH, listWords(parameterName ?? '')).text;
    if (isRedundant || line.length + 2 > remainingLength) continue;
    remainingLength -= line.length + 2;
    if (parameterName === undefined) sentences.add(text);
    else {
      parameterDescriptions.set(parameterName, text.toLowerCase());
      parameterLines.push(line);
    }
  }
  const legend =
    (parameterLines.length ? PARAMETERS_HEADING + parameterLines.join('; ') : '') +
    (sentences.size ? SENTENCES_HEADING + [...sentences].join(' ') : '');
  return { parameterDescriptions, sentences, legend };
}
