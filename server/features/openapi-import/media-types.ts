export const JSON_TYPE = 'application/json';
export const FORM_TYPE = 'application/x-www-form-urlencoded';
export const MULTIPART_TYPE = 'multipart/form-data';

/** The lower-case `type/subtype` of a media type, without parameters such as `charset`. */
export const stripMediaTypeParameters = (type: string): string =>
  type.replace(/;.*/s, '').trim().toLowerCase();

export const isJsonType = (type: string): boolean =>
  /^[\w.-]+\/([\w.-]+\+)?json$/.test(stripMediaTypeParameters(type));

/** Whether `type` is `application/json`, or a wildcard that a plain JSON body satisfies. */
export const matchesPlainJson = (type: string): boolean =>
  [JSON_TYPE, '*/*', 'application/*', 'application/*+json'].includes(stripMediaTypeParameters(type));
