import { ProtocolError, SdkError, SdkErrorCode, SdkHttpError } from '@modelcontextprotocol/client';
import { formatStatusLine } from '../../protocol/results/status-line.ts';
import { isGatewayFailure, isRefusal } from '../http/status.ts';
import { isDeliveryFailure } from '../relay/channel.ts';
import { NO_REPLY_CODE } from './connect.ts';
import { ResponseTooLargeError } from './session.ts';

const MESSAGE_BY_SDK_CODE: Partial<Record<SdkErrorCode, string>> = {
  [SdkErrorCode.ClientHttpUnexpectedContent]:
    'The reply is neither JSON nor an event stream, so the URL may not be an MCP endpoint.',
  [SdkErrorCode.InvalidResult]: 'The MCP server’s result does not have the format that MCP specifies.',
  [SdkErrorCode.UnsupportedResultType]:
    'The MCP server’s result is of a type that Syncanix does not support.',
  [SdkErrorCode.CapabilityNotSupported]:
    'The MCP server asked for further input, which Syncanix does not support.',
};

/** Describes a failed MCP request. `isOutcomeKnown` is false if the server may have run the tool without replying. */
export function describeMcpFailure(
  error: unknown,
  signal: AbortSignal,
): { message: string; isOutcomeKnown: boolean; hasNoEffect?: boolean } {
  if (signal.reason instanceof ResponseTooLargeError)
    return { message: signal.reason.message, isOutcomeKnown: false };
  if (error instanceof ProtocolError)
    return { message: error.message, isOutcomeKnown: error.code !== NO_REPLY_CODE };
  if (error instanceof SdkHttpError)
    return {
      message: formatStatusLine('mcp', error.status),
      isOutcomeKnown: !isGatewayFailure(error.status),
      hasNoEffect: isRefusal(error.status),
    };
  if (isDeliveryFailure(error))
    return { message: error.message, isOutcomeKnown: error.unsent, hasNoEffect: error.unsent };
  if (error instanceof Error && isDeliveryFailure(error.cause))
    return describeMcpFailure(error.cause, signal);
  const message = signal.aborted
    ? 'The MCP server did not answer in time.'
    : (error instanceof SdkError && MESSAGE_BY_SDK_CODE[error.code]) ||
      'The MCP server gave no answer that could be read.';
  return { message, isOutcomeKnown: false };
}
