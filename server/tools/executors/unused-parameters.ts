import type { HttpTool } from '../../../protocol/tools/http.ts';
import { createValidationError, quoteInput } from '../../platform/errors.ts';

/** Throws a validation error with one issue for each of `unusedNames`, at the field of `tool` that declares it. */
export function assertNoUnusedParameters({ parameters }: HttpTool, unusedNames: string[]): void {
  if (!unusedNames.length) return;
  const issues = unusedNames.map((name) => {
    const index = parameters.findIndex((parameter) => parameter.name === name);
    return {
      path: index < 0 ? 'inputSchema' : `parameters[${index}].name`,
      message: `${quoteInput(name)} is never sent. Write {{${name}}} in the body, the query or a header, or remove the parameter`,
    };
  });
  throw createValidationError(issues);
}
