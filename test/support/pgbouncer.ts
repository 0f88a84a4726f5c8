import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import type { Certificates } from './certificates.ts';
import { createUnprivilegedDirectory } from './postgres-cluster.ts';
import { startProgram } from './programs.ts';

/** PgBouncer in session mode, in front of `databaseUrl`. With `certificates` it requires TLS. */
export async function startPgBouncer(databaseUrl: string, certificates?: Certificates) {
  const { directory, user } = createUnprivilegedDirectory();
  const url = new URL(databaseUrl);
  const port = await getPort({ host: '127.0.0.1' });
  const settings = [
    '[databases]',
    `* = host=${url.hostname} port=${url.port}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'pool_mode = session',
    'auth_type = trust',
    'auth_file = users.txt',
  ];
  if (certificates) {
    writeFileSync(join(directory, 'server.pem'), certificates.serverPem);
    settings.push(
      'client_tls_sslmode = require',
      'client_tls_cert_file = server.pem',
      'client_tls_key_file = server.pem',
    );
  }
  writeFileSync(join(directory, 'users.txt'), `"${url.username}" ""\n`);
  writeFileSync(join(directory, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
  const stop = await startProgram('pgbouncer', ['pgbouncer.ini'], port, { ...user, cwd: directory });
  url.port = String(port);
  return {
    url: url.href,
    async close() {
      await stop();
      rmSync(directory, { recursive: true });
    },
  };
}
