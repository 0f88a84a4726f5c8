import { parseForDisplay } from '../../../protocol/exact-json.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import { ApiError, quoteInput } from '../../platform/errors.ts';
import { findUnusedArgument, type Caller, type ResolvedTool } from '../../tools/resolved-tool.ts';
import { assertMatchesSchema } from '../../tools/validation/validate.ts';
import type { ConversationTransaction } from '../transaction.ts';
import type { PolicyContext } from '../policy-context.ts';

export function createInvalidArgsError(message: string): ApiError {
  return new ApiError(400, 'invalid_args', message);
}

/**
 * Throws an `ApiError` unless `argsJson` is valid for `tool`.
 * @param argsJson A JSON object that is already within the size limits.
 * @param conversation Required inside a transaction, so that an expensive check is deferred and charged.
 */
export function assertValidArguments(
  tool: ResolvedTool,
  argsJson: string,
  conversation?: ConversationTransaction,
): void {
  const args: unknown = JSON.parse(argsJson);
  // Only an HTTP request keeps a number beyond double precision. Rounded, an ID would name the wrong record.
  if (tool.kind !== 'http' && JSON.stringify(parseForDisplay(argsJson)) !== JSON.stringify(args))
    throw createInvalidArgsError(
      'A number has more digits than this tool can take exactly. Pass it as a string if the schema allows.',
    );
  tool.binding?.assertNotSupplied(args as JsonObject);
  // A schema may allow undeclared arguments, and a dialog would then show this one.
  const unusedName = findUnusedArgument(tool, argsJson);
  if (unusedName !== undefined)
    throw createInvalidArgsError(`The tool takes no argument ${quoteInput(unusedName)}.`);
  if (conversation) conversation.assertMatchesSchema(tool.inputSchema, argsJson);
  else assertMatchesSchema(tool.inputSchema, args);
}

/** The boolean form of `assertValidArguments`. */
export function areArgumentsValid(
  tool: ResolvedTool,
  argsJson: string,
  conversation?: ConversationTransaction,
): boolean {
  try {
    assertValidArguments(tool, argsJson, conversation);
    return true;
  } catch (error) {
    if (error instanceof ApiError) return false;
    throw error;
  }
}

/** Uses the token of the message, since another tab may have stored the claims of another tenant since. */
export const getCaller = (
  conversation: ConversationTransaction,
  { visitor }: PolicyContext,
): Required<Caller> => ({
  user: conversation.userId,
  claims: (conversation.identity ?? visitor).claims,
});
