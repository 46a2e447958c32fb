import { createPrivateKey } from 'node:crypto';
import { loopbackCertificate } from '@bellwether/testkit';
import { expect, it } from 'vitest';
import { rsaCertificate } from '../rsa-certificate.ts';
import { SCALE_SET, scenariosIn, useAzure } from './harness.ts';

const { expectVerdicts } = scenariosIn(useAzure());

it('signs in with a certificate as people save it, or says what is wrong with it', async () => {
  const [{ cert, key }, other] = await Promise.all([rsaCertificate(), rsaCertificate()]);
  const elliptic = await loopbackCertificate();
  const saved = (options) => createPrivateKey(key).export({ format: 'pem', ...options });
  const locked = saved({ type: 'pkcs8', cipher: 'aes-256-cbc', passphrase: 'open sesame' });
  const given = (pem, more) => (account) => {
    account.principal.certificate = cert;
    delete account.secretData.AZURE_CLIENT_SECRET;
    Object.assign(account.secretData, { AZURE_CLIENT_CERTIFICATE: pem }, more);
  };
  const invalid = 'False/Error/InvalidCredentials';
  // prettier-ignore
  const { stdout } = await expectVerdicts([
    ['plain', given(cert + key), 'True'],
    ['windows', given(`\uFEFFBag Attributes\n${saved({ type: 'pkcs1' })}${cert}`.replaceAll('\n', '\r\n')), 'True'],
    ['chain', given(other.cert + cert + key, { AZURE_CLIENT_SEND_CERTIFICATE_CHAIN: 'true' }), 'True'],
    ['password', given(cert + locked, { AZURE_CLIENT_CERTIFICATE_PASSWORD: 'open sesame\n' }), 'True'],
    ['secret-first', (a) => (a.secretData.AZURE_CLIENT_CERTIFICATE = 'unused'), 'True'],
    ['locked', given(cert + locked), invalid, 'AZURE_CLIENT_CERTIFICATE_PASSWORD'],
    ['no-key', given(cert), invalid, 'no private key'],
    ['pfx', given('MIIKcQIBAzCC'), invalid, 'PFX'],
    ['mismatch', given(cert + other.key), invalid, 'none of its certificates'],
    ['elliptic', given(elliptic.cert + elliptic.key), invalid, 'not RSA'],
    ['unknown', given(other.cert + other.key), 'False/Error/Unauthenticated', 'AADSTS700027'],
  ].map(([name, ...rest]) => [name, SCALE_SET, ...rest]));
  expect(stdout).not.toContain('PRIVATE KEY');
});
