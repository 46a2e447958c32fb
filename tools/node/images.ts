import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buildTagOf } from '../image/tag.js';
import { ROOT, workspaceBin } from '../setup/shell.js';
import { pushBase } from '../ship/base-images.ts';
import { isolateBuildah } from '../ship/buildah.ts';
import { startRegistry } from '../ship/registry.ts';
import { sh } from '../ship/shell.ts';
import type { NodePrograms } from './programs.ts';

/** Where buildah puts an image that is built for no registry. */
export const REGISTRY = 'localhost';
/** The tests' workload, and by guest/etc/containerd/config.toml every pod's sandbox. */
export const BUSYBOX = `${REGISTRY}/busybox:test`;

const BUSYBOX_FILE = `FROM scratch
COPY busybox /bin/busybox
ENTRYPOINT ["/bin/busybox", "sleep", "inf"]
`;

/** Builds an app's image and busybox's, and gives the folder of their archives. */
export async function buildImages(
  app: string,
  { crane, node, guestRoot }: NodePrograms,
  dir: string,
): Promise<string> {
  const options = { cwd: ROOT, env: await isolateBuildah(dir) };
  const registry = await startRegistry(dir);
  let base: string;
  try {
    base = await pushBase(`${registry.host}/base/node`, { dir, crane, node });
    const flags = [`--app=${app}`, '--builder=buildah', `--base-image=${base}`];
    await sh([workspaceBin('tsx'), 'tools/image/main.ts', ...flags], options);
  } finally {
    await registry.stop();
  }
  const file = join(dir, 'busybox.Containerfile');
  await writeFile(file, BUSYBOX_FILE);
  const context = join(guestRoot, 'bin');
  await sh(['buildah', 'build', `--file=${file}`, `--tag=${BUSYBOX}`, context], options);

  // The chart is installed with its own tag.
  const named = (tag: string) => `${REGISTRY}/bellwether-${app}:${tag}`;
  const images = { [app]: named(buildTagOf(app)), busybox: BUSYBOX };
  await sh(['buildah', 'tag', named(buildTagOf(app, base)), named(buildTagOf(app))], options);
  const archives = join(dir, 'archives');
  await mkdir(archives);
  for (const [name, image] of Object.entries(images)) {
    // This format is not compressed, which spares the emulated processor.
    const archive = `docker-archive:${join(archives, name)}.tar:${image}`;
    await sh(['buildah', 'push', image, archive], options);
  }
  return archives;
}
