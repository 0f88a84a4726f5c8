// Decides whether an address is known. It does no I/O.
import type { Address } from './address.ts';
import type { ModelInput } from './echo.ts';
import { findNestedAddresses } from './find-addresses.ts';
import type { SourceText } from './source-text.ts';
import { getParseCost, type WorkBudget } from './work-budget.ts';

export type AddressSource = 'site' | 'visitor' | 'settings' | 'result';

/** A position in a conversation. Calls run concurrently, so `seq` alone does not order an input and a result. */
export interface Position {
  seq: number;
  time: number;
}

/** All that can make an address known. Page state, tool descriptions and previews are deliberately absent. */
export interface AddressSources {
  siteOrigins: readonly string[];
  /** Newest first. */
  visitorTexts: SourceText[];
  settingTexts: SourceText[];
  /** Newest first. `time` is when the call ended. */
  results: (Position & { text: SourceText })[];
  /** `time` is when the call was proposed. */
  modelInputs: (Position & { input: ModelInput })[];
}

const MAX_NESTING_DEPTH = 3;

/** Only a result from before the model first wrote `address` counts. */
function isInResult(address: Address, { results, modelInputs }: AddressSources, budget: WorkBudget): boolean {
  const echoedInputs = modelInputs.filter(({ input }) => input.mayBeEchoedAs(address, budget));
  const firstSeq = Math.min(...echoedInputs.map(({ seq }) => seq));
  const firstTime = Math.min(...echoedInputs.map(({ time }) => time));
  return results.some(
    ({ seq, time, text }) => seq < firstSeq && time <= firstTime && text.hasAddress(address, budget),
  );
}

/** Returns the most trusted source of `address`, or undefined if it is unknown or `budget` runs out first. */
export function findAddressSource(
  address: Address,
  sources: AddressSources,
  budget: WorkBudget,
  depth = 0,
): AddressSource | undefined {
  // The site may redirect to a nested address and append the rest, so a result is not trusted with that.
  function isTrustedTarget(nested: Address): boolean {
    const source = depth < MAX_NESTING_DEPTH && findAddressSource(nested, sources, budget, depth + 1);
    return !!source && source !== 'result';
  }
  const { origin, normalized } = address;
  const isOnSite = origin === '' || (!!origin && sources.siteOrigins.includes(origin));
  if (
    isOnSite &&
    budget.trySpend(getParseCost(normalized)) &&
    findNestedAddresses(address).every(isTrustedTarget)
  )
    return 'site';

  const hasAddress = (text: SourceText): boolean => text.hasAddress(address, budget);
  if (sources.visitorTexts.some(hasAddress)) return 'visitor';
  if (sources.settingTexts.some(hasAddress)) return 'settings';
  return isInResult(address, sources, budget) ? 'result' : undefined;
}
