// The values of a pasted request, each of which the owner treats as a secret, a parameter or fixed text.
import { isCredentialName, isSecretName, listOpaqueWords } from '../../../tool-runtime/credentials/detect.ts';
import { mapRequestSlots, type Slot } from '../../../tool-runtime/credentials/slots.ts';
import {
  isUserPlaceholder,
  listPlaceholders,
  splitTemplate,
  splitUrlTemplate,
  type TemplateParts,
} from '../../../tool-runtime/http/template/placeholders.ts';
import type { CurlRequest, ParsedCurl } from './parse.ts';
import { toPlaceholder } from './placeholders.ts';

export type ValueRole = 'secret' | 'parameter' | 'fixed';

export interface RequestValue {
  /** Changes with the pasted text, so that no choice outlives its value. It can contain a secret. */
  id: string;
  in: Slot['in'];
  /** Empty for a path segment, and for body text that has no field name. */
  name: string;
  /** A value with no placeholder gets one, for all but a scheme such as `Bearer`. */
  parts: TemplateParts;
  /** What that added placeholder stands for. */
  pastedText?: string;
  defaultRole: ValueRole;
}

export interface CurlChoices {
  /** By value ID. */
  roles: Record<string, ValueRole>;
  /** By value ID, then by placeholder name. */
  inputs: Record<string, Record<string, string>>;
  /** The visitor's browser sends the request, with its own cookies. */
  asVisitor: boolean;
}

export const DEFAULT_CHOICES: CurlChoices = { roles: {}, inputs: {}, asVisitor: false };

/** Cookies and CSRF tokens belong to the session of whoever copied the command, whatever their values. */
const CREDENTIAL_HEADER = /^(authorization|cookie)$|[cx]srf/i;
const AUTH_SCHEME = /^(Bearer|Basic|Token|Bot) +/i;

export const getValueId = ({ in: location, name, value }: Pick<Slot, 'in' | 'name' | 'value'>): string =>
  JSON.stringify([location, name, value]);

/** For display, such as "the query’s key". */
export function describeValue({ in: location, name }: RequestValue): string {
  if (location === 'header') return `the ${name} header`;
  if (location === 'userinfo') return `the ${name}`;
  return name ? `the ${location}’s ${name}` : `part of the ${location}`;
}

export const getRole = (value: RequestValue, { roles }: CurlChoices): ValueRole =>
  roles[value.id] ?? value.defaultRole;

export const getInput = (value: RequestValue, placeholder: string, { inputs }: CurlChoices): string =>
  new Map(Object.entries(inputs[value.id] ?? {})).get(placeholder) ?? value.pastedText ?? '';

/** `?key={key}` is a secret, but `?key={issue}` and `?code={code}` are not. */
const isSecretPlaceholder = (fieldName: string, placeholder: string): boolean =>
  isSecretName(fieldName) ||
  isSecretName(placeholder) ||
  (isCredentialName(fieldName) && isCredentialName(placeholder) && !/code|session/i.test(fieldName));

function toRequestValue(slot: Omit<Slot, 'origin'>): RequestValue {
  const name = slot.in === 'path' ? '' : slot.name;
  const parts = (slot.field === 'request.url' ? splitUrlTemplate : splitTemplate)(slot.value);
  const placeholders = listPlaceholders(parts);
  const isSecret =
    slot.isCredential ||
    (slot.in === 'header' && CREDENTIAL_HEADER.test(name) && slot.value !== '') ||
    placeholders.some((placeholder) => isSecretPlaceholder(name, placeholder));
  const value = { id: getValueId(slot), in: slot.in, name };
  if (placeholders.length) return { ...value, parts, defaultRole: isSecret ? 'secret' : 'parameter' };

  const [scheme = ''] = (slot.in === 'header' && AUTH_SCHEME.exec(slot.value)) || [];
  return {
    ...value,
    parts: splitTemplate(scheme + toPlaceholder(name)),
    pastedText: slot.decodedValue.slice(scheme.length),
    defaultRole: isSecret ? 'secret' : 'fixed',
  };
}

/** Marks each fixed value that repeats one of the secrets, which would otherwise stay in the tool. */
function markRepeatedSecrets(values: RequestValue[]): RequestValue[] {
  // A user name or a cookie often holds an account ID, which other values repeat.
  const secretWords = values
    .filter(({ name, defaultRole }) => defaultRole === 'secret' && !/^(cookie|username)$/i.test(name))
    .flatMap(({ pastedText = '' }) => listOpaqueWords(pastedText));
  return values.map((value) =>
    secretWords.some((word) => value.pastedText?.includes(word))
      ? { ...value, defaultRole: 'secret' }
      : value,
  );
}

export function listSlots(request: CurlRequest): Slot[] {
  const slots: Slot[] = [];
  mapRequestSlots(request, (slot) => {
    slots.push(slot);
    return slot.value;
  });
  return slots;
}

/** The user name and the password, then each header, query value, path segment and body string. */
export function listRequestValues({ request, basicAuth }: ParsedCurl): RequestValue[] {
  const basicAuthSlots: Omit<Slot, 'origin'>[] = Object.entries(basicAuth ?? {}).map(([name, value]) => ({
    field: 'basicAuth',
    in: 'userinfo',
    name,
    value,
    decodedValue: value,
    isCredential: true,
  }));
  const valuesById = new Map(
    [...basicAuthSlots, ...listSlots(request)].map((slot) => [getValueId(slot), toRequestValue(slot)]),
  );
  // The visitor's token fills these, so there is nothing to choose.
  const values = [...valuesById.values()].filter(
    ({ parts }) => !listPlaceholders(parts).some(isUserPlaceholder),
  );
  return markRepeatedSecrets(values);
}
