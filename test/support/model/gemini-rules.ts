import type { Rule } from './provider.ts';
import { listUnknownFields, walkSchema } from './wire.ts';

/** The fields of the `Schema` message, which `parameters` must be. `parametersJsonSchema` takes any JSON Schema. */
const SCHEMA_FIELDS =
  'type format title description nullable enum items maxItems minItems properties required minProperties maxProperties minimum maximum minLength maxLength pattern example anyOf propertyOrdering default';

/** False for the placeholder that Gemini accepts on a call that another model made. */
export const isRealSignature = (signature: unknown): boolean =>
  !!signature && signature !== 'skip_thought_signature_validator';

export const listDeclarations = ({ tools = [] }: any): any[] =>
  tools.flatMap((tool: any) => tool.functionDeclarations ?? []);

const filterParts = (content: any, field: string): any[] =>
  content?.parts.filter((part: any) => field in part) ?? [];

export const describeMissingSignature = (toolName: string, position: number): string =>
  `Function call is missing a thought_signature in functionCall parts. This is required for tools to work correctly, and missing thought_signature may lead to degraded model performance. Additional data, function call \`default_api:${toolName}\` , position ${position}. Please refer to https://ai.google.dev/gemini-api/docs/thought-signatures for more details.`;

export const GEMINI_RULES: Rule[] = [
  {
    name: 'tool-count',
    source: { report: 'https://github.com/google-gemini/gemini-cli/issues/25440' },
    *findViolations({ body }) {
      if (listDeclarations(body).length > 512)
        yield 'The GenerateContentRequest proto is invalid:\n * tools[0].function_declarations: [FIELD_INVALID] At most 512 function declarations can be specified.';
    },
  },
  {
    name: 'tool-name',
    source: { report: 'https://github.com/google-gemini/gemini-cli/issues/9535' },
    *findViolations({ body }) {
      for (const [index, { name }] of listDeclarations(body).entries())
        if (!/^[a-zA-Z_][\w.:-]{0,63}$/.test(name))
          yield `* GenerateContentRequest.tools[0].function_declarations[${index}].name: Invalid function name. Must start with a letter or an underscore. Must be alphameric (a-z, A-Z, 0-9), underscores (_), dots (.), colons (:), or dashes (-), with a maximum length of 64.\n`;
    },
  },
  {
    name: 'unknown-schema-field',
    source: { report: 'https://github.com/openswarm-ai/openswarm/issues/24' },
    *findViolations({ body }) {
      for (const [index, { parameters }] of listDeclarations(body).entries())
        for (const [schema, path] of walkSchema(parameters, ['parameters']))
          for (const field of listUnknownFields(schema, SCHEMA_FIELDS))
            yield `Invalid JSON payload received. Unknown name "${field}" at 'tools[0].function_declarations[${index}].${path.join('.')}': Cannot find field.`;
    },
  },
  {
    name: 'empty-message',
    source: { report: 'https://github.com/langchain-ai/langchain-google/issues/691' },
    *findViolations({ body }) {
      for (const [index, { parts }] of body.contents.entries())
        if (!parts.length)
          yield `* GenerateContentRequest.contents[${index}].parts: contents.parts must not be empty.\n`;
    },
  },
  {
    name: 'role-before-call',
    source: { report: 'https://github.com/google-gemini/gemini-cli/issues/26486' },
    *findViolations({ body: { contents } }) {
      for (const [index, content] of contents.entries())
        if (filterParts(content, 'functionCall').length && contents[index - 1]?.role !== 'user')
          yield 'Please ensure that function call turn comes immediately after a user turn or after a function response turn.';
    },
  },
  {
    name: 'result-count',
    source: { report: 'https://github.com/google-gemini/gemini-cli/issues/3814' },
    *findViolations({ body: { contents } }) {
      for (let index = 0; index <= contents.length; index++) {
        const calls = filterParts(contents[index - 1], 'functionCall');
        if (calls.length !== filterParts(contents[index], 'functionResponse').length)
          yield 'Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.';
      }
    },
  },
  {
    name: 'missing-signature',
    source: { docs: 'https://docs.cloud.google.com/vertex-ai/generative-ai/docs/thought-signatures' },
    *findViolations({ body: { contents } }) {
      // Only the first call of each step in the current turn needs a signature.
      const turnStart = contents.findLastIndex(
        (content: any) => content.role === 'user' && !filterParts(content, 'functionResponse').length,
      );
      for (const [index, content] of contents.entries()) {
        const [part] = filterParts(content, 'functionCall');
        if (index > turnStart && part && !part.thoughtSignature)
          yield describeMissingSignature(part.functionCall.name, index + 1);
      }
    },
  },
  {
    name: 'corrupted-signature',
    source: { report: 'https://github.com/anomalyco/opencode/issues/4832' },
    *findViolations({ body, signer }) {
      for (const content of body.contents)
        for (const { thoughtSignature } of filterParts(content, 'thoughtSignature'))
          if (isRealSignature(thoughtSignature) && !signer.verify(thoughtSignature))
            yield 'Corrupted thought signature.';
    },
  },
];
