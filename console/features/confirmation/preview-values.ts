// Converts between a tool's `preview` and the values of its form.
import { parseExact, stringifyExact } from '../../../protocol/exact-json.ts';
import { toSnakeCase } from '../../../protocol/tools/names.ts';
import type { PreviewConfig } from '../../../protocol/tools/preview.ts';
import { formatText } from '../../../tool-runtime/http/template/placeholders.ts';
import { parseArgument, type ArgumentInput } from '../../forms/arguments.ts';
import { splitLines } from '../../ui/format.ts';

/** `text` is displayed and `json` is saved, so a value keeps its type until it is edited. */
export interface PreviewArgument {
  name: string;
  text: string;
  json: string;
}

/** Each key is the field's name in the admin API. Drafts store these keys. */
export interface PreviewValues {
  tool: string;
  args: PreviewArgument[];
  /** One path per line. */
  fields: string;
}

export const toPreviewValues = ({ tool, args, fields }: PreviewConfig): PreviewValues => ({
  tool,
  args: Object.entries(args).map(([name, value]) => ({
    name,
    text: formatText(value),
    json: stringifyExact(value),
  })),
  fields: fields.join('\n'),
});

export const toPreviewConfig = (
  { tool, args, fields }: PreviewValues,
  savedFields: string[] = [],
): PreviewConfig => ({
  tool,
  args: Object.fromEntries(args.map(({ name, json }) => [name, parseExact(json)])),
  fields: fields === savedFields.join('\n') ? savedFields : splitLines(fields),
});

/** Returns `args` with the argument of `input` set to `text`, as the type of `input`. Empty text removes it. */
export function setPreviewArgument(
  args: PreviewArgument[],
  input: ArgumentInput,
  text: string,
): PreviewArgument[] {
  const { name } = input;
  if (!text) return args.filter((argument) => argument.name !== name);
  const argument = { name, text, json: stringifyExact(parseArgument(input, text)) };
  const index = args.findIndex((candidate) => candidate.name === name);
  return index < 0 ? [...args, argument] : args.with(index, argument);
}

/** Finds the call's argument that has the same meaning as the argument `name` of `readToolName`. */
function findSourceName(name: string, readToolName: string, callNames: string[]): string | undefined {
  const snakeName = toSnakeCase(name);
  // `id` of get_invoice is `invoice_id`, but not `customer_id`: a preview of the wrong record would mislead.
  const qualifiedNames = readToolName
    .split('_')
    .flatMap((word) => [word, word.replace(/s$/, '')])
    .map((word) => `${word}_${snakeName}`);
  const candidates = callNames.filter((callName) => qualifiedNames.includes(toSnakeCase(callName)));
  return candidates.length === 1
    ? candidates[0]
    : callNames.find((callName) => toSnakeCase(callName) === snakeName);
}

/** Maps each required argument of the read tool to the call's argument of the same meaning, if there is one. */
export function suggestPreview(
  tool: string,
  readInputs: ArgumentInput[],
  callNames: string[],
): PreviewValues {
  const args = readInputs.flatMap(({ name, isRequired }) => {
    const sourceName = isRequired && findSourceName(name, tool, callNames);
    return sourceName ? [[name, `{{${sourceName}}}`] as const] : [];
  });
  return toPreviewValues({ tool, args: Object.fromEntries(args), fields: [] });
}
