import { createPrivateKey, X509Certificate } from 'node:crypto';
import { FindingError, invalidCredentials } from '@bellwether/core/provider';

/** What a Secret calls the two, for the messages. */
interface CertificateKeys {
  certificate: string;
  password: string;
}

const ownKeys = {
  certificate: 'AZURE_CLIENT_CERTIFICATE',
  password: 'AZURE_CLIENT_CERTIFICATE_PASSWORD',
};

const asPem =
  'Give the certificate and its key as PEM; "openssl pkcs12 -nodes" converts a PFX file.';

/** The key, decrypted, and the chain with the key's own certificate first, where the SDK looks. */
export function usablePem(
  text: string,
  password: string | undefined,
  keys: CertificateKeys = ownKeys,
): string {
  const unusable = (cause: string, advice = asPem) =>
    new FindingError(invalidCredentials(`${keys.certificate} ${cause}`, { advice }));
  const blocksOf = (label: string) =>
    text.match(new RegExp(`-----BEGIN (${label})-----[^]*?-----END \\1-----`, 'g')) ?? [];
  const chain = blocksOf('CERTIFICATE').map((block) => {
    const certificate = attempt(() => new X509Certificate(block));
    if (!certificate) throw unusable('has a certificate that cannot be read');
    return certificate;
  });
  if (chain.length === 0) throw unusable('holds no PEM certificate');
  const [keyBlock] = blocksOf('(?:[A-Z]+ )?PRIVATE KEY');
  if (!keyBlock) throw unusable('holds no private key');

  const key = attempt(() => createPrivateKey({ key: keyBlock, passphrase: password ?? '' }));
  if (!key) {
    throw keyBlock.includes('ENCRYPTED')
      ? unusable('has an encrypted key', `Give its password in ${keys.password}.`)
      : unusable('has a key that cannot be read');
  }
  if (key.asymmetricKeyType !== 'rsa') {
    throw unusable('has a key that is not RSA', 'Entra ID takes no other; make a new certificate.');
  }
  const own = chain.find((certificate) => certificate.checkPrivateKey(key));
  if (!own) throw unusable('has a key that belongs to none of its certificates');
  const ordered = [own, ...chain.filter((certificate) => certificate !== own)];
  return [...ordered, key.export({ type: 'pkcs8', format: 'pem' })].map(String).join('');
}

/** OpenSSL's own errors tell a user nothing. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
