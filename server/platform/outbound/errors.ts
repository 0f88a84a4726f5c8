import type { DeliveryFailure } from '../../../tool-runtime/relay/channel.ts';
import { ApiError } from '../errors.ts';

/** A request that got no response. The message names at most a host, since a path or a query can contain a secret. */
export class OutboundError extends ApiError implements DeliveryFailure {
  /** True if the request can't have had a side effect. */
  unsent = true;
  /** True if the outbound rules forbid the request, so that a retry would fail too. */
  readonly final: boolean;

  constructor(code: 'outbound_refused' | 'unreachable', message: string) {
    super(code === 'unreachable' ? 409 : 400, code, message);
    this.final = code === 'outbound_refused';
  }
}

export const createOutboundRefusedError = (message: string): OutboundError =>
  new OutboundError('outbound_refused', message);

/** For a network error. `unsent` is true if the connection was never established. */
export function createUnreachableError(
  host: string,
  { code }: { code?: string },
  unsent: boolean,
): OutboundError {
  const problem = unsent ? `Can’t connect to ${host}` : `The connection to ${host} broke`;
  const error = new OutboundError('unreachable', code ? `${problem} (${code}).` : `${problem}.`);
  error.unsent = unsent;
  return error;
}
