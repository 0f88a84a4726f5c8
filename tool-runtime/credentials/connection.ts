import type { ConnectionInput } from '../../protocol/admin/connections.ts';

/** The connection that sends `value` as the header or query parameter `name`. */
export function buildConnectionInput(
  location: 'header' | 'query',
  name: string,
  value: string,
): ConnectionInput {
  if (location === 'query') return { type: 'apiKey', in: 'query', name, key: value };
  const token = /^authorization$/i.test(name) && /^Bearer (\S.*)$/.exec(value)?.[1];
  return token ? { type: 'bearer', token } : { type: 'header', name, value };
}

/** A name derived from the host of `origin` that is not in `takenNames`. */
export function suggestConnectionName(origin: string, takenNames: string[]): string {
  const stem = new URL(origin).hostname
    .replace(/^(api|www)\./, '')
    .replace(/\W+/g, '-')
    .slice(0, 56);
  let name = stem;
  for (let suffix = 2; takenNames.includes(name); suffix++) name = `${stem}-${suffix}`;
  return name;
}
