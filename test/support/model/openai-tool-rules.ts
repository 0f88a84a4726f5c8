import type { Rule, Violation } from './provider.ts';
import { walkSchema } from './wire.ts';

/** Yields each function of either OpenAI API, with its path in error messages. */
function* listFunctions({ tools = [] }: any): Generator<[definition: any, path: string]> {
  for (const [index, tool] of tools.entries())
    yield tool.function ? [tool.function, `tools[${index}].function`] : [tool, `tools[${index}]`];
}

export const describeLongString = (param: string, value: string, limit: number): Violation => ({
  message: `Invalid '${param}': string too long. Expected a string with maximum length ${limit}, but got a string with length ${value.length} instead.`,
  param,
  code: 'string_above_max_length',
});

const describeInvalidSchema = (name: string, path: string, reason: string): Violation => ({
  message: `Invalid schema for function '${name}': ${reason}`,
  param: `${path}.parameters`,
  code: 'invalid_function_parameters',
});

/** The rules for function definitions that Chat Completions and Responses share. */
export const OPENAI_TOOL_RULES: Rule[] = [
  {
    name: 'tool-count',
    source: { report: 'https://github.com/vishalmysore/Tools4AI/issues/16' },
    *findViolations({ body: { tools = [] } }) {
      if (tools.length > 128)
        yield {
          message: `Invalid 'tools': array too long. Expected an array with maximum length 128, but got an array with length ${tools.length} instead.`,
          param: 'tools',
          code: 'array_above_max_length',
        };
    },
  },
  {
    name: 'tool-name',
    source: { report: 'https://github.com/nanbingxyz/5ire/issues/33' },
    *findViolations({ body }) {
      for (const [{ name }, path] of listFunctions(body))
        if (!/^[\w-]+$/.test(name))
          yield `Invalid '${path}.name': string does not match pattern. Expected a string that matches the pattern '^[a-zA-Z0-9_-]+$'.`;
    },
  },
  {
    name: 'tool-name-length',
    source: { report: 'https://github.com/packit/ai-workflows/pull/619' },
    *findViolations({ body }) {
      for (const [{ name }, path] of listFunctions(body))
        if (name.length > 64) yield describeLongString(`${path}.name`, name, 64);
    },
  },
  {
    name: 'top-level-union',
    source: { report: 'https://github.com/nspady/google-calendar-mcp/issues/39' },
    *findViolations({ body }) {
      const keywords = ['oneOf', 'anyOf', 'allOf', 'enum', 'not'];
      const reason = `schema must have type 'object' and not have '${keywords.join("'/'")}' at the top level.`;
      for (const [{ name, parameters }, path] of listFunctions(body))
        if (parameters && (parameters.type !== 'object' || keywords.some((keyword) => keyword in parameters)))
          yield describeInvalidSchema(name, path, reason);
    },
  },
  {
    name: 'array-without-items',
    source: { report: 'https://github.com/streamnative/streamnative-mcp-server/issues/26' },
    *findViolations({ body }) {
      for (const [{ name, parameters }, path] of listFunctions(body))
        for (const [schema, keys] of walkSchema(parameters))
          if ([schema.type].flat().includes('array') && !schema.items)
            yield describeInvalidSchema(
              name,
              path,
              `In context=('${keys.join("', '")}'), array schema missing items.`,
            );
    },
  },
  {
    name: 'strict-optional-property',
    source: { report: 'https://github.com/kevinwatt/mysql-mcp/issues/5' },
    *findViolations({ body }) {
      for (const [{ name, parameters, strict }, path] of listFunctions(body))
        for (const [{ properties = {}, required = [] }, keys] of strict ? walkSchema(parameters) : [])
          for (const key of Object.keys(properties).filter((property) => !required.includes(property)))
            yield describeInvalidSchema(
              name,
              path,
              `In context=(${keys.join(', ')}), 'required' is required to be supplied and to be an array including every key in properties. Missing '${key}'.`,
            );
    },
  },
];
