import { isDeliveryFailure } from '../../../tool-runtime/relay/channel.ts';
import type { ApiError } from '../../platform/errors.ts';

export interface FailureText {
  /** For the visitor and the model. It names no connection, host, setting or variable. */
  result: string;
  /** For the owner. Absent if `result` is the whole message. */
  cause?: string;
}

function describeForVisitor(error: ApiError): string {
  const isUnsent = !isDeliveryFailure(error) || error.unsent;
  if (error.code === 'unreachable')
    return isUnsent
      ? 'The request was not sent: the service can’t be reached at the moment.'
      : 'The connection to the service broke.';
  if (!isUnsent) return 'The service redirected the request, and the redirect was not followed.';
  const summary = error.code === 'outbound_refused' ? 'was blocked' : 'was not sent';
  return `The request ${summary}: this tool needs attention from the site’s owner.`;
}

/** Splits the error that ended a call. Only an error in the call's own arguments is shown as it is. */
export function splitFailureText(error: ApiError): FailureText {
  // An error with issues names a field of the tool's record, and a delivery failure comes from the channel.
  const isAboutArguments = error.code === 'invalid_request' && !error.issues && !isDeliveryFailure(error);
  return isAboutArguments
    ? { result: error.message }
    : { result: describeForVisitor(error), cause: error.message };
}
