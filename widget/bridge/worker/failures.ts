import type { Failure } from '../../../protocol/wire/replies.ts';
import type { FailedResult } from '../contract.ts';

export const createFailedResult = (code: string, message: string): FailedResult => ({
  error: { code, message },
});

export const OFFLINE = createFailedResult('offline', 'The Syncanix server can’t be reached.');
export const UNREADABLE = createFailedResult(
  'internal',
  'The Syncanix server sent something that the widget can’t read.',
);

const TRANSIENT_CODES = ['offline', 'internal', 'unavailable', 'identity_unavailable', 'identity_changed'];

/** Whether a retry of the same request may succeed. */
export const isTransientError = ({ code }: Failure): boolean => TRANSIENT_CODES.includes(code);

export const isIdentityError = ({ code }: Failure): boolean =>
  code === 'invalid_token' || code === 'identity_changed';
