import type { Settings } from '../../../protocol/admin/settings.ts';

const LOOPBACK_ORIGIN = /^https?:\/\/(([\w-]+\.)*localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/;

/** Whether `text` has the syntax of an http or https origin. */
export const isOrigin = (text: string): boolean => /^https?:\/\/[\w.:[\]-]{1,260}$/.test(text);

/** While `allowedOrigins` is empty, only loopback origins are allowed. */
export const isAllowedOrigin = ({ allowedOrigins }: Settings, origin: string): boolean =>
  allowedOrigins.length ? allowedOrigins.includes(origin) : LOOPBACK_ORIGIN.test(origin);
