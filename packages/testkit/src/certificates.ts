import { KeyObject, randomUUID, webcrypto } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as x509 from '@peculiar/x509';
import { LOOPBACK } from './loopback.ts';
import { scratchDirectory } from './process.ts';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const HOUR_MS = 3_600_000;
const YEAR_MS = 365 * 24 * HOUR_MS;

/** A certificate and its private key, as PEM. */
export interface KeyPair {
  cert: string;
  key: string;
}

export interface LoopbackCertificate extends KeyPair {
  ca: string;
  caFile: string;
}

export interface Authority {
  ca: string;
  issueServer: () => Promise<KeyPair>;
  issueClient: (user: string, groups: readonly string[], validForMs?: number) => Promise<KeyPair>;
}

const generateKeys = () => webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);

const validity = (validForMs = YEAR_MS) => ({
  notBefore: new Date(Date.now() - HOUR_MS),
  notAfter: new Date(Date.now() + validForMs),
});

export async function createAuthority(): Promise<Authority> {
  const caKeys = await generateKeys();
  const ca = await x509.X509CertificateGenerator.createSelfSigned({
    name: [{ CN: [`bellwether-test-${randomUUID()}`] }],
    keys: caKeys,
    signingAlgorithm: ALGORITHM,
    ...validity(),
    extensions: [
      new x509.BasicConstraintsExtension(true, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ],
  });

  async function issue(subject: x509.JsonName, extensions: x509.Extension[], validForMs?: number) {
    const keys = await generateKeys();
    const cert = await x509.X509CertificateGenerator.create({
      subject,
      issuer: ca.subjectName,
      publicKey: keys.publicKey,
      signingKey: caKeys.privateKey,
      signingAlgorithm: ALGORITHM,
      ...validity(validForMs),
      extensions,
    });
    const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
    return { cert: `${cert.toString('pem')}\n`, key: key.toString() };
  }

  return {
    ca: `${ca.toString('pem')}\n`,
    issueServer: () =>
      issue(
        [{ CN: ['localhost'] }],
        [
          new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
          new x509.SubjectAlternativeNameExtension([
            { type: 'ip', value: LOOPBACK },
            { type: 'ip', value: '10.0.0.1' }, // The `kubernetes` Service, which pods call.
            { type: 'dns', value: 'localhost' },
          ]),
        ],
      ),
    issueClient: (user, groups, validForMs) =>
      issue(
        [...groups.map((group) => ({ O: [group] })), { CN: [user] }],
        [new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth])],
        validForMs,
      ),
  };
}

/** A server certificate for 127.0.0.1 and localhost, from a new authority each time. */
export async function loopbackCertificate(): Promise<LoopbackCertificate> {
  const { ca, issueServer } = await createAuthority();
  const caFile = join(scratchDirectory().path, 'ca.crt');
  await writeFile(caFile, ca);
  return { ca, caFile, ...(await issueServer()) };
}
