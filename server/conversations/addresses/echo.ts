// Detects an address that a result may only repeat from a tool's input, possibly decoded, shortened or extended.
import { domainToUnicode } from 'node:url';
import { decodeHTML } from 'entities/decode';
import { decodePercentTwice, type Address } from './address.ts';
import { findAddressesInText, trimPunctuation } from './find-addresses.ts';
import { unescapeText } from './source-text.ts';
import { getParseCost, getScanCost, type WorkBudget } from './work-budget.ts';

/** Decodes `text` and keeps only letters, digits and dots, so that no escape or markup hides a host. */
const foldText = (text: string): string =>
  decodeHTML(decodePercentTwice(text))
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}.]+/gu, '');

/** For a URL, the host is enough: a tool may have changed the rest. */
function isWrittenIn(foldedText: string, { type, normalized, host }: Address): boolean {
  const isWritten = (part: string): boolean => foldedText.includes(foldText(part));
  if (!host) return isWritten(normalized.replace(/^[a-z]+:/, ''));
  const isHostWritten = isWritten(host) || isWritten(domainToUnicode(host));
  return isHostWritten && (type !== 'email' || isWritten(normalized.split('@')[0]!));
}

/** The arguments that a model wrote for one tool call. */
export class ModelInput {
  readonly #json: string;
  readonly #hasOnlyKnownAddresses: boolean;
  #foldedText: string | undefined;

  /** @param hasOnlyKnownAddresses The call was checked, and got no address warning. */
  constructor(json: string, hasOnlyKnownAddresses: boolean) {
    this.#json = json;
    this.#hasOnlyKnownAddresses = hasOnlyKnownAddresses;
  }

  /** Whether a later result may have `address` from this input. Returns true if `budget` runs out first. */
  mayBeEchoedAs(address: Address, budget: WorkBudget): boolean {
    const json = this.#json;
    if (!budget.trySpend(this.#foldedText === undefined ? 2 * json.length : getScanCost(json))) return true;
    this.#foldedText ??= foldText(unescapeText(json));
    if (!isWrittenIn(this.#foldedText, address)) return false;
    if (!this.#hasOnlyKnownAddresses || !budget.trySpend(getParseCost(json))) return true;

    // A known address says nothing about others on its host, such as the links on a page that was fetched.
    const otherWords = unescapeText(json)
      .split(/[\s"()<>[\]]+/)
      .filter((word) => {
        const [found] = findAddressesInText(word);
        return found?.raw !== trimPunctuation(word) || found.normalized === address.normalized;
      });
    return isWrittenIn(foldText(otherWords.join('')), address);
  }
}
