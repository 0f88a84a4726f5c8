// Checks that the visitor signed in recently enough to confirm a call. It does no I/O.
import type { JsonObject } from '../../../protocol/json.ts';
import { findAuthTimeProblem, type AuthTimeProblem } from '../../../protocol/step-up.ts';
import { ApiError } from '../../platform/errors.ts';
import type { Call } from './call.ts';

const PROBLEM_MESSAGES: Record<AuthTimeProblem, string> = {
  missing: 'the token has no "auth_time"',
  not_a_number: 'the token’s "auth_time" is not a number',
  in_future: 'the token’s "auth_time" is in the future, and must be in seconds since 1970',
  too_old: 'the token’s "auth_time" is older',
};

/** Rejects a confirmation. The call keeps waiting. */
export class StepUpError extends ApiError {
  readonly maxAuthAgeSeconds: number;

  constructor(maxAuthAgeSeconds: number, problem: AuthTimeProblem) {
    super(
      403,
      'step_up_required',
      `Confirming needs a sign-in within the last ${maxAuthAgeSeconds} seconds, but ${PROBLEM_MESSAGES[problem]}.`,
    );
    this.maxAuthAgeSeconds = maxAuthAgeSeconds;
  }
}

/** An undo needs no step-up: it reverts a call that passed one seconds ago, in the same page. */
export function getMaxAuthAge(
  { via }: Pick<Call, 'via'>,
  tool: { maxAuthAgeSeconds?: number | null } | undefined,
): number | undefined {
  return via === 'undo' ? undefined : (tool?.maxAuthAgeSeconds ?? undefined);
}

/**
 * Records the step-up of a confirmation in `call`, or throws a `StepUpError`.
 * @param claims From the token that came with the confirmation. Stored claims may be from another device's token.
 */
export function verifyStepUp(
  call: Call,
  maxAuthAgeSeconds: number | undefined,
  claims: JsonObject | undefined,
  now: number,
): void {
  if (!maxAuthAgeSeconds) return;
  const problem = findAuthTimeProblem(claims?.auth_time, maxAuthAgeSeconds, now);
  if (problem) throw new StepUpError(maxAuthAgeSeconds, problem);
  call.stepUp = { authTime: claims?.auth_time as number, verifiedAt: now };
}

/** Whether `call` lacks a step-up that satisfies `maxAuthAgeSeconds`, which may have been set since its confirmation. */
export function isStepUpMissing({ stepUp }: Call, maxAuthAgeSeconds: number | undefined): boolean {
  if (!maxAuthAgeSeconds) return false;
  return !stepUp || !!findAuthTimeProblem(stepUp.authTime, maxAuthAgeSeconds, stepUp.verifiedAt);
}
