import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { readKubeconfigFile } from './file.ts';

const base64 = (text) => Buffer.from(text).toString('base64');

it.each(['\n', '\r\n', '\r'])(
  'reads !!binary as kubectl does, with lines that end in %j',
  async (end) => {
    const folder = await mkdtemp(join(tmpdir(), 'kubeconfig-'));
    onTestFinished(() => rm(folder, { recursive: true }));
    const pem = '-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n';
    const wrapped = base64(base64(pem)).replace(/.{76}/g, '$&\n      ');
    await writeFile(
      join(folder, 'config'),
      `clusters:
- name: a
  cluster:
    certificate-authority-data: !!binary |
      ${wrapped}
users:
- {name: a, user: {token: !!binary "${base64('open')}"}}
`.replaceAll('\n', end),
    );
    const { clusters, users } = await readKubeconfigFile(join(folder, 'config'));
    expect(clusters.get('a')['certificate-authority-data']).toBe(pem);
    expect(users.get('a').token).toBe('open');
  },
);
