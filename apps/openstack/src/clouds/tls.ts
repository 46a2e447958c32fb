import { X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import type { Trust } from '../sdk/connections.ts';
import { unusable, type Entry } from './entry.ts';
import type { CloudsFile } from './layers.ts';

/** `verify` may be a CA bundle's path, which asks for verification. */
export const isPath = (verify: string | undefined): boolean => /[/\\.]/.test(verify ?? '');

export const caPathOf = ({ filled, text }: Entry): string | undefined =>
  filled('cacert', 'ca_cert') ?? (isPath(text('verify')) ? filled('verify') : undefined);

/** TLS would pass over what is no certificate without a word. */
export function certificatesIn({ name, text }: CloudsFile): string {
  try {
    new X509Certificate(text);
    return text;
  } catch {
    throw unusable(`${name} holds no PEM certificate`);
  }
}

/** Without a file for the key, the certificate's own holds it. */
export function clientCertificate(cert: CloudsFile, key = cert): NonNullable<Trust['client']> {
  const client = { cert: certificatesIn(cert), key: key.text };
  try {
    createSecureContext(client);
    return client;
  } catch {
    throw unusable(`${key.name} holds no unencrypted PEM key for the certificate in ${cert.name}`);
  }
}
