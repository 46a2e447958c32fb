import { mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { installFromDebian } from '../real/debian.ts';
import { releasePrograms } from '../release/programs.ts';
import { installOnce, WORKSPACE } from '../setup/cache.js';
import { provideWholeCluster } from '../setup/control-plane.js';
import { progress, SetupError } from '../setup/shell.js';
import { installImagesNode } from '../ship/base-images.ts';
import { sh } from '../ship/shell.ts';

const KERNEL = 'linux-image-cloud-amd64';
const GUEST_PACKAGES = [
  ...['busybox-static', 'containerd', 'containernetworking-plugins', 'mount', 'runc'],
  // What those programs load.
  ...['libblkid1', 'libc6', 'libmount1', 'libpcre2-8-0', 'libseccomp2', 'libselinux1'],
];
const GUEST = {
  name: 'guest',
  source: `Debian's ${KERNEL} ${GUEST_PACKAGES.join(' ')}`,
  programs: ['busybox'],
};

/** Unpacks the guest's packages as its root, with the kernel at /vmlinuz. None is installed here. */
async function unpackGuest(root: string): Promise<void> {
  progress(`Unpacking ${GUEST.source} (once)`);
  const [, version] =
    /Depends: linux-image-(\S+)/.exec(await sh(['apt-cache', 'depends', KERNEL])) ?? [];
  if (!version) throw new SetupError(`apt knows no ${KERNEL}. Run \`apt-get update\`.`);

  const downloads = join(root, 'downloads');
  await mkdir(downloads, { recursive: true });
  await sh(['apt-get', 'download', `linux-image-${version}`, ...GUEST_PACKAGES], {
    cwd: downloads,
  });
  for (const file of await readdir(downloads)) {
    await sh(['dpkg-deb', '--extract', join(downloads, file), root]);
  }
  await rm(downloads, { recursive: true });
  await rename(join(root, `boot/vmlinuz-${version}`), join(root, 'vmlinuz'));
  await sh([join(root, 'bin/busybox'), 'depmod', '-b', root, version]);
}

export type NodePrograms = Awaited<ReturnType<typeof nodePrograms>>;

/** Installs what is lacking, and gives the paths. Only the first call needs a network. */
export async function nodePrograms() {
  if (process.getuid?.() !== 0 || process.arch !== 'x64') {
    throw new SetupError('These tests take root, for a network namespace, on an amd64 machine.');
  }
  await installFromDebian([
    'buildah',
    'docker-registry',
    'e2fsprogs',
    'iproute2',
    'qemu-system-x86',
  ]);
  return {
    ...(await releasePrograms()),
    node: await installImagesNode(),
    kubelet: join(await provideWholeCluster(), 'kubelet'),
    guestRoot: dirname(await installOnce(GUEST, WORKSPACE.cache, unpackGuest)),
  };
}
