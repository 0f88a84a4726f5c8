// What the model is told about the visitor's page. A request states it whole, or only the fields that changed.
import type { JsonObject } from '../../../protocol/json.ts';
import type { PolicySwitches } from '../../../protocol/policy.ts';
import type { Page } from '../../../protocol/wire/commands.ts';
import type { PageState } from '../../conversations/request-record.ts';

export interface PageStateInput {
  page: Omit<Page, 'abilities'> | undefined;
  isSignedIn: boolean;
  switches: Pick<PolicySwitches, 'paused' | 'killSwitch'>;
  now: number;
}

const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];

function formatTime(time: Temporal.ZonedDateTime): string {
  const clockTime = time.toPlainTime().toString({ smallestUnit: 'minute' });
  return `${WEEKDAYS[time.dayOfWeek - 1]} ${time.toPlainDate().toString()} ${clockTime}`;
}

/** Uses the server's clock, since a visitor's may be wrong. Without a known `timeZone`, the time is labelled as UTC. */
function describeTime(now: number, timeZone: string | undefined): PageState {
  const instant = Temporal.Instant.fromEpochMilliseconds(now);
  try {
    const time = instant.toZonedDateTimeISO(timeZone ?? '');
    return { time: formatTime(time), timeZone: time.timeZoneId };
  } catch {
    return { time: `${formatTime(instant.toZonedDateTimeISO('UTC'))} UTC` };
  }
}

export function buildPageState({ page, isSignedIn, switches, now }: PageStateInput): PageState {
  const pausedScope = switches.killSwitch ? 'the actions of this page' : undefined;
  return {
    url: page?.url,
    language: page?.locale,
    ...describeTime(now, page?.timeZone),
    signedIn: isSignedIn,
    paused: switches.paused ? 'all actions' : pausedScope,
    context: page && Object.keys(page.context).length ? page.context : undefined,
  };
}

/** Returns what changes the result of merging `knownVersions` into `current`. A removed key has the value null. */
function diffKeys(knownVersions: JsonObject[], current: JsonObject): JsonObject | undefined {
  const knownValues = new Map(knownVersions.flatMap((version) => Object.entries(version)));
  const currentValues = new Map(Object.entries(current));
  const changes = [...new Set([...currentValues.keys(), ...knownValues.keys()])]
    .map((key) => [key, currentValues.get(key) ?? null] as const)
    .filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(knownValues.get(key) ?? null));
  return changes.length ? Object.fromEntries(changes) : undefined;
}

/**
 * Returns the fields and context keys in which `current` differs from what the model knows, or undefined if none does.
 * @param sentStates The last complete state that the model was sent, and the changes since.
 * @param includesTime If false, a change of the time alone is left out.
 */
export function diffPageState(
  sentStates: PageState[],
  current: PageState,
  includesTime: boolean,
): PageState | undefined {
  const pickFields = (state: PageState): JsonObject => ({ ...state, context: undefined });
  const fields: PageState = diffKeys(sentStates.map(pickFields), pickFields(current)) ?? {};
  if (!includesTime && !('timeZone' in fields)) delete fields.time;
  const context = diffKeys(
    sentStates.map((state) => state.context ?? {}),
    current.context ?? {},
  );
  return context || Object.keys(fields).length ? { ...fields, context } : undefined;
}

export function getContextLength(state: PageState | undefined): number {
  return state?.context ? JSON.stringify(state.context).length : 0;
}
