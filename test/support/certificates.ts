import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';

export type Certificates = ReturnType<typeof createCertificates>;

/** Creates a temporary CA, and a certificate from it for localhost and 127.0.0.1. */
export function createCertificates() {
  const directory = mkdtempSync(join(tmpdir(), 'syncanix-tls-'));
  function issueCertificate(name: string, options: string) {
    const commonArgs = 'req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1';
    const args = `${commonArgs} -subj /CN=${name}/O=${basename(directory)} -keyout ${name}.key -out ${name}.crt ${options}`;
    execFileSync('openssl', args.split(' '), { cwd: directory, stdio: 'pipe' });
  }
  issueCertificate('ca', '-addext keyUsage=critical,keyCertSign');
  issueCertificate(
    'localhost',
    '-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:localhost,IP:127.0.0.1',
  );
  const readPem = (name: string) => readFileSync(join(directory, name), 'utf8');
  return {
    caPath: join(directory, 'ca.crt'),
    /** The certificate and its private key, in one PEM text. */
    serverPem: readPem('localhost.crt') + readPem('localhost.key'),
    /** Returns a HOME directory in which Chromium trusts the CA. On Linux it reads the user's NSS database. */
    createBrowserHome() {
      mkdirSync(join(directory, '.pki/nssdb'), { recursive: true });
      for (const command of ['-N --empty-password', '-A -n test-ca -t C,, -i ca.crt'])
        execFileSync('certutil', `-d sql:.pki/nssdb ${command}`.split(' '), { cwd: directory });
      return directory;
    },
    close: () => rmSync(directory, { recursive: true }),
  };
}
