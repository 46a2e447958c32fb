import { chmod, copyFile, mkdir, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ControlPlane } from '@bellwether/testkit';
import { sh } from '../ship/shell.ts';
import type { NodePrograms } from './programs.ts';

const OWN_FILES = fileURLToPath(new URL('guest', import.meta.url));

export interface DiskOptions {
  name: string;
  plane: ControlPlane;
  programs: NodePrograms;
  /** A folder of image archives, which the guest imports as it boots. */
  images: string;
  dir: string;
}

/** Only root may read them, and the current certificate is a symlink, as on a real node. */
async function addCredentials(root: string, { name, plane }: DiskOptions): Promise<void> {
  const pki = join(root, 'var/lib/kubelet/pki');
  const identity = { user: `system:node:${name}`, groups: ['system:nodes'] };
  const { cert, key } = await plane.issueCertificate(identity);
  await mkdir(pki, { recursive: true });
  await copyFile(join(plane.dir, 'ca.crt'), join(pki, 'ca.crt'));
  await writeFile(join(pki, 'kubelet-client-1.pem'), cert + key, { mode: 0o600 });
  await symlink(
    '/var/lib/kubelet/pki/kubelet-client-1.pem',
    join(pki, 'kubelet-client-current.pem'),
  );
  await chmod(join(root, 'etc/kubernetes/kubelet.conf'), 0o600);
}

/** Writes the root file system of one node, and gives its path. */
export async function writeDisk(options: DiskOptions): Promise<string> {
  const { name, programs, images, dir } = options;
  const [root, disk] = [join(dir, name), join(dir, `${name}.ext4`)];
  const copy = (from: string, to = '') =>
    sh(['cp', '--archive', '--no-preserve=ownership', `${from}/.`, join(root, to)]);
  await copy(programs.guestRoot);
  await copy(OWN_FILES);
  await copy(images, 'images');
  await copyFile(programs.kubelet, join(root, 'usr/bin/kubelet'));
  for (const folder of ['dev', 'opt/busybox', 'proc', 'run', 'sys', 'tmp', 'var/log']) {
    await mkdir(join(root, folder), { recursive: true });
  }
  const etc = {
    hostname: name,
    hosts: '127.0.0.1 localhost',
    'machine-id': crypto.randomUUID().replaceAll('-', ''),
    passwd: 'root:x:0:0::/:/opt/busybox/sh',
    'resolv.conf': '',
  };
  for (const [file, line] of Object.entries(etc)) {
    await writeFile(join(root, 'etc', file), `${line}\n`);
  }
  await addCredentials(root, options);

  await sh(['mkfs.ext4', '-q', '-O', '^has_journal', '-d', root, disk, '4G']);
  await rm(root, { recursive: true });
  return disk;
}
