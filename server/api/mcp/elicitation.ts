// Confirmation by MCP elicitation. In the modern protocol revision, a result carries the request for input, and the
// client repeats the call with the response. Earlier revisions need a session, which stateless servers cannot keep, so
// the session ID encodes the client's capability and the request ID encodes the call: any server can take the response.
import type { ElicitRequestFormParams } from '@modelcontextprotocol/server';
import { toObject, toText } from '../../../protocol/display/schema.ts';
import { getSideEffect } from '../../../protocol/policy.ts';
import { generateId } from '../../platform/digest.ts';
import type { Call } from '../../conversations/calls/call.ts';
import { formatCallLines } from './call-text.ts';

const ELICITING_SESSION_PREFIX = 'elicits.';
const ELICITATION_ID_PREFIX = 'confirm.';

const SIDE_EFFECT_WARNINGS = {
  read: 'It only reads information.',
  write: 'It makes a change.',
  destructive: 'It may not be possible to undo.',
};

/** Whether a client with `capabilities` supports form elicitation, which is the default unless it declares only `url`. */
export function canElicit(capabilities: unknown): boolean {
  const { elicitation } = toObject(capabilities);
  return !!elicitation && (!!toObject(elicitation).form || !toObject(elicitation).url);
}

/** Undefined for a client that cannot elicit, which needs no session. */
export const generateSessionId = (capabilities: unknown): string | undefined =>
  canElicit(capabilities) ? ELICITING_SESSION_PREFIX + generateId() : undefined;

export const isElicitingSession = (sessionId: string | undefined): boolean =>
  !!sessionId?.startsWith(ELICITING_SESSION_PREFIX);

/** Has a random suffix, because a client may drop a request whose ID it has seen before. */
export const generateElicitationId = (call: Call): string =>
  `${ELICITATION_ID_PREFIX}${call.id}.${generateId()}`;

/** The call ID in an ID from `generateElicitationId`, or undefined for any other JSON-RPC `id`. */
export const parseElicitationId = (id: unknown): string | undefined =>
  toText(id).startsWith(ELICITATION_ID_PREFIX) ? toText(id).split('.')[1] : undefined;

/** The form has a field, because some clients accept an empty form without showing it. */
export const buildElicitationParams = (call: Call): ElicitRequestFormParams => ({
  mode: 'form',
  message: [
    `${call.title}: ${call.question ?? 'do you want this to run?'} ${SIDE_EFFECT_WARNINGS[getSideEffect(call.permission)]}`,
    ...formatCallLines(call),
  ].join('\n'),
  requestedSchema: {
    type: 'object',
    properties: { confirm: { type: 'boolean', title: 'Confirm', default: false } },
    required: ['confirm'],
  },
});

export const isConfirmation = (response: unknown): boolean =>
  toObject(response).action === 'accept' && toObject(toObject(response).content).confirm === true;
