// Validates the headers and bound arguments of an import or an MCP server, apart from its tools.
import { PER_TOKEN_CLAIMS } from '../../../protocol/claims.ts';
import { HEADER_NAME, isReservedHeader } from '../../../protocol/http-headers.ts';
import { normalizeHeaderName } from '../../../tool-runtime/http/template/headers.ts';
import {
  CLAIM_PLACEHOLDER_PREFIX,
  isUserPlaceholder,
} from '../../../tool-runtime/http/template/placeholders.ts';
import type { ImportSource } from '../../catalog/import-source.ts';
import { createFieldError, quoteInput } from '../../platform/errors.ts';
import { normalizeArgumentName } from './argument-paths.ts';
import { scanPlaceholders } from '../../../tool-runtime/http/template/user-placeholders.ts';

const MCP_TRANSPORT_HEADER = /^(mcp-.*|accept|last-event-id)$/i;
const INVALID_CLAIM_PLACEHOLDERS = ['', ...PER_TOKEN_CLAIMS].map((name) => CLAIM_PLACEHOLDER_PREFIX + name);

function validateTemplates(
  field: string,
  templates: Record<string, unknown>,
  normalizeName: (name: string) => string,
): void {
  const names = Object.keys(templates);
  for (const name of names) {
    const path = `${field}.${name}`;
    const firstName = names.find((other) => normalizeName(other) === normalizeName(name))!;
    if (firstName !== name) throw createFieldError(path, `It is the same name as ${quoteInput(firstName)}`);
    const placeholder = scanPlaceholders(templates[name]).find(
      (candidate) => !isUserPlaceholder(candidate) || INVALID_CLAIM_PLACEHOLDERS.includes(candidate),
    );
    if (placeholder !== undefined)
      throw createFieldError(
        path,
        `{{${placeholder}}} is not available. Use {{user.id}}, or {{user.claims.NAME}} with a claim other than ${PER_TOKEN_CLAIMS.join(', ')}`,
      );
  }
}

export function validateSourceSettings({ collection, record }: ImportSource): void {
  for (const [name, value] of Object.entries(record.headers ?? {})) {
    const path = `headers.${name}`;
    if (!HEADER_NAME.test(name)) throw createFieldError(path, 'Not a header name');
    const isTransportHeader = collection === 'mcpServers' && MCP_TRANSPORT_HEADER.test(name);
    if (isReservedHeader(name) || /^content-type$/i.test(name) || isTransportHeader)
      throw createFieldError(path, 'Syncanix sets this header itself');
    if (/\p{Cc}/u.test(value)) throw createFieldError(path, 'A header is one line of text');
  }
  validateTemplates('headers', record.headers ?? {}, normalizeHeaderName);
  validateTemplates('boundArguments', record.boundArguments ?? {}, normalizeArgumentName);
}
