import { generateKeyPairSync } from 'node:crypto';
import { mkdtemp, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Authority, KeyPair } from '../certificates.ts';

export interface Identity {
  user: string;
  groups?: readonly string[];
  validForMs?: number;
}

export const caFile = (dir: string) => join(dir, 'ca.crt');

/** Every server of one control plane has the same certificate. */
export const servingFlags = (dir: string) => [
  `--tls-cert-file=${join(dir, 'server.crt')}`,
  `--tls-private-key-file=${join(dir, 'server.key')}`,
];

/** Writes the API server's keys and returns its flags for them. */
export async function prepareServerKeys(dir: string, authority: Authority): Promise<string[]> {
  const { cert, key } = await authority.issueServer();
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const [certFile, keyFile, tokenKeyFile] = [
    join(dir, 'server.crt'),
    join(dir, 'server.key'),
    join(dir, 'service-account.key'),
  ];
  await writeFile(caFile(dir), authority.ca);
  await writeFile(certFile, cert);
  await writeFile(keyFile, key);
  await writeFile(tokenKeyFile, privateKey.export({ type: 'sec1', format: 'pem' }));
  return [
    `--client-ca-file=${caFile(dir)}`,
    ...servingFlags(dir),
    `--service-account-key-file=${tokenKeyFile}`,
    `--service-account-signing-key-file=${tokenKeyFile}`,
  ];
}

/** Writes `kubeconfig`, `client.crt` and `client.key` into a new folder, and returns the first. */
export async function writeKubeconfig(dir: string, server: string, pair: KeyPair): Promise<string> {
  const folder = await mkdtemp(join(dir, 'user-'));
  const user = {
    'client-certificate': join(folder, 'client.crt'),
    'client-key': join(folder, 'client.key'),
  };
  const name = 'testkit';
  const kubeconfig = join(folder, 'kubeconfig');
  await writeFile(user['client-certificate'], pair.cert);
  await writeFile(user['client-key'], pair.key);
  await writeFile(
    kubeconfig,
    stringify({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server, 'certificate-authority': caFile(dir) } }],
      users: [{ name, user }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    }),
  );
  return kubeconfig;
}
