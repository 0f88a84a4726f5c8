import { isObject, type JsonObject } from '../../../protocol/json.ts';
import type { FieldOptions } from '../../platform/text-search/scoring.ts';
import { extractTerms, measureIndexingCost } from '../../platform/text-search/terms.ts';
import { listFields, type Field } from './fields.ts';
import { isParameter, splitPath } from './path-segments.ts';
import type { ToolProfile } from './tool-profile.ts';

/** In order of priority, for when a document must be truncated. */
export const TOOL_FIELDS = {
  name: { weight: 1.5, lengthNormalization: 0.75 },
  noun: { weight: 2, lengthNormalization: 1 },
  /** Other names of the noun: its initials, and the words that it abbreviates. */
  aliases: { weight: 1.5, lengthNormalization: 0 },
  description: { weight: 0.7, lengthNormalization: 0.6 },
  /** The choices of the arguments that a visitor is likely to name. */
  choices: { weight: 0.4, lengthNormalization: 0.6 },
  /** The path and the tags. */
  location: { weight: 0.5, lengthNormalization: 0.5 },
  parameterNames: { weight: 0.4, lengthNormalization: 0.6 },
  /** The descriptions of parameters, and the remaining choices. */
  parameterDetails: { weight: 0.15, lengthNormalization: 0.6 },
} satisfies Record<string, FieldOptions>;

export type ToolField = keyof typeof TOOL_FIELDS;
/** The indexed text of one tool. */
export type ToolDocument = Record<ToolField, string>;

const MIN_ABBREVIATION_LENGTH = 3;
const MAX_DESCRIPTION_LENGTH = 600;
const MAX_CHOICES_LENGTH = 2_400;
const MAX_CHOICES_PER_FIELD = 200;
const MAX_PARAMETERS_LENGTH = 1_200;
const MAX_PARAMETER_DESCRIPTION_LENGTH = 160;
/** Above this many fields, only required ones have their choices in `choices`. */
const MAX_FULLY_INDEXED_FIELDS = 8;
/** A filter with an operator, such as `name__contains` or `price[gte]`. */
const OPERATOR_SUFFIX = /(?<=.)(__\w+|\[\w+\])$/;

/** Reads `texts` only until `maxLength` is reached. */
function joinTexts(texts: Iterable<string>, maxLength: number): string {
  let joined = '';
  for (const text of texts) {
    if (joined.length >= maxLength) break;
    joined += `${text.slice(0, maxLength)} `;
  }
  return joined.slice(0, maxLength);
}

const listLabels = ({ choices }: Field): string[] =>
  choices.slice(0, MAX_CHOICES_PER_FIELD).map(({ label }) => label);

const getItemSchema = (schema: JsonObject): JsonObject => (isObject(schema.items) ? schema.items : schema);

function* listParameterDetails(fields: Field[]): Generator<string> {
  for (const { schema } of fields)
    if (typeof schema.description === 'string')
      yield schema.description.slice(0, MAX_PARAMETER_DESCRIPTION_LENGTH);
}

function* listMinorChoices(fields: Field[]): Generator<string> {
  for (const { schema } of fields)
    for (const field of listFields({ properties: { item: getItemSchema(schema) } }))
      yield listLabels(field).join(' ').slice(0, MAX_PARAMETER_DESCRIPTION_LENGTH);
}

const toInitials = (terms: string[]): string => terms.map((term) => term[0]).join('');

/** For the noun "org" and the title "Get an organization", the term of "organization". For "purchase order", "po". */
function listAliases(noun: string, title: string): string[] {
  const nounTerms = noun.split(' ');
  if (nounTerms.length > 1) return [toInitials(nounTerms)];
  if (noun.length < MIN_ABBREVIATION_LENGTH) return [];
  const titleTerms = extractTerms(title);
  const index = titleTerms.indexOf(noun);
  return [
    ...titleTerms.filter((term) => term !== noun && (term.startsWith(noun) || term.endsWith(noun))),
    ...(index >= 0 && index < titleTerms.length - 1 ? [toInitials(titleTerms.slice(index, index + 2))] : []),
  ];
}

/** `fields` are the tool's arguments. */
export function buildToolDocument({ tool, noun }: ToolProfile, fields: Field[]): ToolDocument {
  const isSmall = fields.length <= MAX_FULLY_INDEXED_FIELDS;
  const nestedFields = isSmall ? fields.flatMap(({ schema }) => listFields(getItemSchema(schema))) : [];
  const parameters = [
    ...new Map(
      [...fields, ...nestedFields]
        .toReversed()
        .map((field) => [field.name.replace(OPERATOR_SUFFIX, ''), field]),
    ).values(),
  ].toReversed();
  return {
    name: `${tool.name} ${tool.title}`,
    noun,
    aliases: listAliases(noun, tool.title).join(' '),
    description: tool.description.slice(0, MAX_DESCRIPTION_LENGTH),
    choices: joinTexts(
      fields.filter(({ isRequired }) => isRequired || isSmall).flatMap(listLabels),
      MAX_CHOICES_LENGTH,
    ),
    location: joinTexts(
      [...tool.tags, ...splitPath(tool).filter((segment) => !isParameter(segment))],
      MAX_DESCRIPTION_LENGTH,
    ),
    parameterNames: joinTexts(
      parameters.map(({ name }) => name),
      MAX_PARAMETERS_LENGTH,
    ),
    parameterDetails:
      joinTexts(listParameterDetails(parameters), MAX_PARAMETERS_LENGTH) +
      joinTexts(listMinorChoices(parameters), MAX_PARAMETERS_LENGTH),
  };
}

export const measureDocument = (document: ToolDocument): number =>
  Object.values(document).reduce((sum, text) => sum + measureIndexingCost(text), 0);

/** Each term counts once in a field. Text is read up to `maxCost`, in the order of TOOL_FIELDS. */
export function extractDocumentTerms(document: ToolDocument, maxCost: number): Record<ToolField, string[]> {
  let remainingCost = maxCost;
  const entries = (Object.keys(TOOL_FIELDS) as ToolField[]).map((field) => {
    const cost = measureIndexingCost(document[field]);
    const share = cost <= remainingCost ? 1 : remainingCost / cost;
    const text = document[field].slice(0, share * document[field].length);
    remainingCost = Math.max(0, remainingCost - cost);
    // These two consist of terms already.
    return [
      field,
      [...new Set(field === 'noun' || field === 'aliases' ? text.match(/\S+/g) : extractTerms(text))],
    ];
  });
  return Object.fromEntries(entries) as Record<ToolField, string[]>;
}
