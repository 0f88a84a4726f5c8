import { readdir, readFile } from 'node:fs/promises';
import { createHash } from 'node:crypto';
import { join, posix, sep } from 'node:path';
import type { MiddlewareHandler } from 'hono';
import { accepts } from 'hono/accepts';
import { getMimeType } from 'hono/utils/mime';
import { packageRoot } from '../../platform/package-root.ts';

const PUBLIC_DIRECTORY = join(packageRoot, 'dist/public');
/** The file name suffix of each content encoding, in order of preference. */
const ENCODING_SUFFIXES: Record<string, string> = { br: '.br', gzip: '.gz', identity: '' };

/** A file in an `assets` directory has a content hash in its name. An upgrade may replace any other. */
const getCacheControl = (path: string) =>
  path.includes('/assets/') ? 'public, max-age=31536000, immutable' : 'public, max-age=300';

/** Serves the files in `directory`, with the variants that the build compressed, and caches them in memory. */
export function createAssetsMiddleware(directory = PUBLIC_DIRECTORY): MiddlewareHandler {
  const filesPromise = readdir(directory, { recursive: true })
    .catch(() => [])
    .then((names) => new Set(names.map((name) => `/${name.replaceAll(sep, '/')}`)));
  const cache = new Map<string, { bytes: Uint8Array<ArrayBuffer>; etag: string }>();

  async function loadFile(path: string) {
    const bytes = await readFile(join(directory, path));
    const file = { bytes, etag: `"${createHash('sha1').update(bytes).digest('base64url')}"` };
    cache.set(path, file);
    return file;
  }

  return async (context, next) => {
    const { path } = context.req;
    const files = await filesPromise;
    const contentType = getMimeType(path);
    if (!files.has(path) || !contentType || path.endsWith('.html')) return next();

    const availableEncodings = Object.keys(ENCODING_SUFFIXES).filter((encoding) =>
      files.has(path + ENCODING_SUFFIXES[encoding]),
    );
    const encoding = accepts(context, {
      header: 'Accept-Encoding',
      supports: availableEncodings,
      default: 'identity',
      // Browsers list gzip before br, but accept either.
      match: (accepted) =>
        availableEncodings.find((candidate) =>
          accepted.some((entry) => entry.type === candidate && entry.q > 0),
        ) ?? 'identity',
    });
    const variantPath = path + ENCODING_SUFFIXES[encoding];
    const { bytes, etag } = cache.get(variantPath) ?? (await loadFile(variantPath));
    const headers = {
      etag,
      vary: 'Accept-Encoding',
      'cache-control': getCacheControl(path),
      'content-type': contentType,
      'access-control-allow-origin': '*',
      'cross-origin-resource-policy': 'cross-origin',
      'x-content-type-options': 'nosniff',
      // The built files have no sourceMappingURL comment.
      ...(files.has(`${path}.map`) && { sourcemap: `${posix.basename(path)}.map` }),
    };
    if (context.req.header('if-none-match') === etag) return context.body(null, 304, headers);
    return context.body(
      bytes,
      200,
      encoding === 'identity' ? headers : { ...headers, 'content-encoding': encoding },
    );
  };
}
