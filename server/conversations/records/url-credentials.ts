// Masks the credentials in the URLs that a record contains, such as a webhook's or a signed download's.
import { isCredential } from '../../../tool-runtime/credentials/detect.ts';
import { mapUrlSlots } from '../../../tool-runtime/credentials/slots.ts';
import { decodeComponent } from '../../../tool-runtime/http/template/url.ts';
import { MASKED_VALUE } from './field-values.ts';

/** At most 12 path segments, because the cost of `mapUrlSlots` is quadratic in their number. */
const URL_START = /https?:\/\/[^\s/?#"<>]+(?:\/[^\s/?#"<>()]*){0,12}/gi;
const URL_PARAMETER = /(?<=[?&#;])([\w.%[\]-]{1,80})=([^\s?&#"<>()]+)/g;

/** No longer than `secret`, so that a size limit still holds. */
const getMask = (secret: string): string => MASKED_VALUE.slice(0, secret.length);

export const maskUrlCredentials = (text: string): string =>
  text
    .replace(URL_START, (url) =>
      mapUrlSlots(url, '', 'api', (slot) => (slot.isCredential ? getMask(slot.value) : slot.value)),
    )
    .replace(URL_PARAMETER, (parameter, name: string, value: string) =>
      isCredential(decodeComponent(name), decodeComponent(value)) ? `${name}=${getMask(value)}` : parameter,
    );

/** Applies `maskUrlCredentials` to each string in the JSON `value`. The caller limits its size. */
export const maskNestedUrlCredentials = <T>(value: T): T =>
  JSON.parse(JSON.stringify(value), (_, node) =>
    typeof node === 'string' ? maskUrlCredentials(node) : node,
  ) as T;
