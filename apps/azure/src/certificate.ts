import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { FindingError, invalidCredentials } from '@bellwether/core/provider';

const unusable = (cause: string, advice: string) =>
  new FindingError(invalidCredentials(`AZURE_CLIENT_CERTIFICATE ${cause}`, { advice }));

const asPem =
  'Give the certificate and its key as PEM; "openssl pkcs12 -nodes" converts a PFX file.';

/** The key, decrypted, and the chain with the key's own certificate first, where the SDK looks. */
export function usablePem(text: string, password: string | undefined): string {
  const blocksOf = (label: string) =>
    text.match(new RegExp(`-----BEGIN (${label})-----[^]*?-----END \\1-----`, 'g')) ?? [];
  const chain = blocksOf('CERTIFICATE').map(readCertificate);
  if (chain.length === 0) throw unusable('holds no PEM certificate', asPem);
  const [keyBlock] = blocksOf('(?:[A-Z]+ )?PRIVATE KEY');
  if (!keyBlock) throw unusable('holds no private key', asPem);

  const key = readKey(keyBlock, password);
  if (key.asymmetricKeyType !== 'rsa') {
    throw unusable('has a key that is not RSA', 'Entra ID takes no other; make a new certificate.');
  }
  const own = chain.find((certificate) => certificate.checkPrivateKey(key));
  if (!own) throw unusable('has a key that belongs to none of its certificates', asPem);
  const ordered = [own, ...chain.filter((certificate) => certificate !== own)];
  return [...ordered, key.export({ type: 'pkcs8', format: 'pem' })].map(String).join('');
}

function readCertificate(block: string): X509Certificate {
  try {
    return new X509Certificate(block);
  } catch {
    throw unusable('has a certificate that cannot be read', asPem);
  }
}

function readKey(block: string, password: string | undefined): KeyObject {
  try {
    return createPrivateKey({ key: block, passphrase: password ?? '' });
  } catch {
    throw block.includes('ENCRYPTED')
      ? unusable('has an encrypted key', 'Give its password in AZURE_CLIENT_CERTIFICATE_PASSWORD.')
      : unusable('has a key that cannot be read', asPem);
  }
}
