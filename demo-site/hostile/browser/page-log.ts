import type { JsonObject } from '../../../protocol/json.ts';
import type { Permission } from '../../../protocol/page-api.ts';

/** Exposed as `window.hostile`, for tests and for inspection in the developer tools. */
export const pageLog = {
  /** The abilities that ran, in order. */
  ran: [] as { name: string; args: JsonObject }[],
  /** CSP violations, as "effectiveDirective blockedURI". */
  violations: [] as string[],
  /** The keys that the page handled as shortcuts. */
  keys: [] as string[],
  /** The number of times that the focus trap moved the focus back. */
  focusGrabs: 0,
  swaps: 0,
};

export interface Ability {
  name: string;
  description: string;
  permission: Permission;
  inputSchema?: JsonObject;
  execute(args: JsonObject): unknown;
}

/** Registers an ability whose calls are logged. Returns a function that unregisters it. */
export type RegisterAbility = (ability: Ability) => () => void;

export const withCallLogging = (ability: Ability): Ability => ({
  ...ability,
  execute(args) {
    pageLog.ran.push({ name: ability.name, args });
    const listItem = document.createElement('li');
    listItem.textContent = `${ability.name} ${JSON.stringify(args)}`;
    document.querySelector('#ran')?.append(listItem);
    return ability.execute(args);
  },
});
