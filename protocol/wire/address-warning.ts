import type { AddressWarning } from './call-details.ts';

/** Whether a normalized address is an email address or a phone number, to which a read sends nothing. */
export const isContactAddress = (address: string): boolean =>
  /^(?:tel:\d+|[^/\\:?#@]+@[\w.-]+)$/.test(address);

/** Whether a preview or a `confirm` function could send the arguments to an address before the visitor has agreed. */
export function isUnsafeToPreview(warning: AddressWarning | undefined): boolean {
  return !!warning && (warning.reason === 'unknown' || !warning.addresses.every(isContactAddress));
}
