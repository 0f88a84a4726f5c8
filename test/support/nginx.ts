import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import getPort from 'get-port';
import type { Certificates } from './certificates.ts';
import { startProgram } from './programs.ts';

export const getLoopbackPort = (): Promise<number> => getPort({ host: '127.0.0.1' });

/** The `location` block from the deployment docs, pointed at `serverUrl`. */
export function readDocumentedLocation(serverUrl: string): string {
  const [, location] = /```nginx\n(.*?)```/s.exec(readFileSync('docs/deployment.md', 'utf8'))!;
  return location.replace('http://127.0.0.1:8787', serverUrl);
}

const ACCESS_LOG_FORMAT = `escape=json '{"path":"$uri","userAgent":"$http_user_agent","tls":"$ssl_protocol",'
  '"encoding":"$sent_http_content_encoding","byteCount":$body_bytes_sent}'`;

/** nginx on loopback, with `directives` in its `server` block. With `certificates` it serves TLS. */
export async function startNginx(directives: string, certificates?: Certificates) {
  const directory = mkdtempSync(join(tmpdir(), 'syncanix-nginx-'));
  const port = await getLoopbackPort();
  const tempPaths = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  if (certificates) writeFileSync(join(directory, 'server.pem'), certificates.serverPem);
  const tls = certificates ? 'ssl; ssl_certificate server.pem; ssl_certificate_key server.pem' : '';
  writeFileSync(
    join(directory, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
    http {
      log_format json ${ACCESS_LOG_FORMAT};
      access_log access.log json;
      ${tempPaths.join(' ')}
      server { listen 127.0.0.1:${port} ${tls}; ${directives} }
    }`,
  );
  const stop = await startProgram('nginx', ['-p', `${directory}/`, '-c', 'nginx.conf', '-e', 'stderr'], port);
  const host = `127.0.0.1:${port}`;
  return {
    host,
    url: `${certificates ? 'https' : 'http'}://${host}`,
    readAccessLog: (): {
      path: string;
      userAgent: string;
      tls: string;
      encoding: string;
      byteCount: number;
    }[] =>
      readFileSync(join(directory, 'access.log'), 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    async close() {
      await stop();
      rmSync(directory, { recursive: true });
    },
  };
}
