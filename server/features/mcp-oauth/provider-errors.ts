import { IssuerMismatchError, OAuthError, RegistrationRejectedError } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { maskSecrets } from '../../../tool-runtime/relay/mask.ts';
import { readJsonReply } from '../../../tool-runtime/replies/json-reply.ts';
import { ApiError, quoteInput } from '../../platform/errors.ts';
import { createAuthorizationError } from './errors.ts';

/** Quotes an OAuth error response, which is untrusted and may echo `secrets`. */
export function quoteOAuthError(code: string, description?: string | null, secrets: string[] = []): string {
  const text = description && description !== code ? `${code}: ${description}` : code;
  return quoteInput(maskSecrets(text, secrets));
}

const OAuthErrorBody = z.object({ error: z.string(), error_description: z.string().nullish() });

/** The status of a refused registration, with its OAuth error if the body is one. */
export function describeRegistrationRefusal({ status, body }: RegistrationRejectedError): string {
  const { data: reply } = OAuthErrorBody.safeParse(readJsonReply(body)?.value);
  return reply
    ? `${status} ${quoteOAuthError(reply.error, reply.error_description)}`
    : `${status} ${quoteInput(body)}`;
}

function describeCause(error: unknown, secrets: string[]): string {
  if (error instanceof IssuerMismatchError)
    return `the issuer is ${error.received === undefined ? 'missing' : quoteInput(error.received)}, but must be ${quoteInput(error.expected ?? '')}.`;
  if (error instanceof RegistrationRejectedError)
    return `the provider answered ${describeRegistrationRefusal(error)}.`;
  // The SDK reports a body that is not an OAuth error as `server_error`, with the whole body in its message.
  if (error instanceof OAuthError && error.code !== 'server_error')
    return `the provider answered ${quoteOAuthError(error.code, error.message, secrets)}.`;
  if (error instanceof OAuthError || error instanceof SyntaxError || error instanceof z.core.$ZodError)
    return 'the provider’s response is not valid.';
  return quoteInput(maskSecrets((error as Error).message, secrets));
}

/** Converts a failure of the SDK to an error that is safe to show and to log. `step` starts the message. */
export function toProviderError(step: string, error: unknown, secrets: string[] = []): ApiError {
  return error instanceof ApiError
    ? new ApiError(error.status, error.code, `${step} failed. ${error.message}`)
    : createAuthorizationError(`${step} failed: ${describeCause(error, secrets)}`);
}
