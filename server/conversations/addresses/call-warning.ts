// Decides whether the visitor must see the addresses of a call before it runs. It does no I/O.
import { isContactAddress, isUnsafeToPreview } from '../../../protocol/wire/address-warning.ts';
import type { JsonObject } from '../../../protocol/json.ts';
import type { AddressWarning } from '../../../protocol/wire/call-details.ts';
import type { Address } from './address.ts';
import { listArgumentValues, type ArgumentValue } from './argument-values.ts';
import { findAddressesInValue } from './find-addresses.ts';
import type { AddressSource } from './known-address.ts';

/** The dialog also shows every argument, so further addresses are still visible. */
const MAX_WARNING_ADDRESSES = 10;

function createWarning(reason: AddressWarning['reason'], addresses: Address[]): AddressWarning {
  const distinctAddresses = new Set(addresses.map(({ normalized }) => normalized));
  // URLs come first, so that the limit can't hide one from `isUnsafeToPreview`.
  const sortedAddresses = [...distinctAddresses].sort((a, b) => +isContactAddress(a) - +isContactAddress(b));
  return { reason, addresses: sortedAddresses.slice(0, MAX_WARNING_ADDRESSES) };
}

const containsPhrase = (message: string, phrase: string): boolean =>
  phrase.length <= message.length && new RegExp(`(?<!\\w)${RegExp.escape(phrase)}(?!\\w)`, 'i').test(message);

const isWholeAddress = ({ text, addresses }: ArgumentValue): boolean => addresses[0]?.raw === text.trim();

/**
 * A value is composed unless the visitor's latest message contains it. An earlier message does not count, since it
 * may hold something private that the visitor gave for another purpose.
 * @param sources The source of each address in `values`.
 */
export function findAddressWarning(
  values: ArgumentValue[],
  sources: ReadonlyMap<Address, AddressSource | undefined>,
  latestMessage: string,
): AddressWarning | undefined {
  const listAddresses = (source: AddressSource | undefined): Address[] =>
    [...sources.keys()].filter((address) => sources.get(address) === source);
  const unknownAddresses = listAddresses(undefined);
  if (unknownAddresses.length) return createWarning('unknown', unknownAddresses);
  const resultAddresses = listAddresses('result');
  if (!resultAddresses.length) return undefined;

  // A second address is data for the first, except in one list of URLs, which are requested separately.
  const isFromResult = (value: ArgumentValue): boolean =>
    isWholeAddress(value) && sources.get(value.addresses[0]!) === 'result';
  const destination = values.find(isFromResult);
  const isListedUrl = (value: ArgumentValue): boolean =>
    !!value.list &&
    value.list === destination?.list &&
    isFromResult(value) &&
    value.addresses[0]!.type === 'url';
  const isComposed = (value: ArgumentValue): boolean =>
    value !== destination &&
    !(isListedUrl(value) && isListedUrl(destination!)) &&
    !containsPhrase(latestMessage, value.text);
  return values.some(isComposed) ? createWarning('composed', resultAddresses) : undefined;
}

/** Returns the part of `warning` that still applies after the visitor has edited the arguments to `argsJson`. */
export function narrowAddressWarning(
  warning: AddressWarning,
  argsJson: string,
  inputSchema: JsonObject,
): AddressWarning | undefined {
  // A full list may have left out an address that the edit kept.
  const isComplete = warning.addresses.length < MAX_WARNING_ADDRESSES;
  const addresses = listArgumentValues(argsJson, inputSchema)
    .flatMap((value) => value.addresses)
    .filter(({ normalized }) => !isComplete || warning.addresses.includes(normalized));
  return addresses.length ? createWarning(warning.reason, addresses) : undefined;
}

/** A preview is read before the visitor answers, so it must not send an address that its call has a warning about. */
export function inheritAddressWarning(
  warning: AddressWarning | undefined,
  readArgsJson: string,
  readSchema: JsonObject,
): AddressWarning | undefined {
  if (!isUnsafeToPreview(warning)) return undefined;
  // Any bare host counts, since only the call's own parameter may be described as a URL.
  const hasAddress = listArgumentValues(readArgsJson, readSchema).some(
    ({ text }) => findAddressesInValue(text, true).length,
  );
  return hasAddress ? warning : undefined;
}
