// Stand-ins for the distroless base, so that the tests need no outside registry.
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { installFromConda } from '../setup/conda.js';
import { sh } from './shell.ts';

export const HOST_ARCHITECTURE = process.arch === 'x64' ? 'amd64' : process.arch;

const NODE = { name: 'node', packages: ['nodejs=24'], programs: ['node'] };

/** Installs the version of Node that the images carry, and gives its path. */
export const installImagesNode = async () => join(await installFromConda(NODE), 'node');

/** Lays Node out as distroless does, with the libraries that it loads and nothing else. */
async function addNode(root: string, node: string): Promise<void> {
  const libraries = (await sh(['ldd', node])).match(/\/\S+(?= \(0x)/g) ?? [];
  const placeOf = (path: string) =>
    basename(path).startsWith('ld-linux') ? path : `/nodejs/lib/${basename(path)}`;
  const files = [[node, '/nodejs/bin/node'], ...libraries.map((path) => [path, placeOf(path)])];
  for (const [from = '', to = ''] of files) {
    await mkdir(join(root, dirname(to)), { recursive: true });
    await copyFile(from, join(root, to));
  }
}

/**
 * Pushes a base for amd64 and arm64, each with a file that names it. Only this machine's can have
 * Node, and without `node` neither does.
 */
export async function pushBase(
  name: string,
  { dir, crane, node }: { dir: string; crane: string; node?: string },
): Promise<string> {
  const images = [];
  for (const architecture of ['amd64', 'arm64']) {
    const image = `${name}:${architecture}`;
    const root = join(dir, basename(name), architecture);
    await mkdir(root, { recursive: true });
    await writeFile(join(root, 'architecture'), architecture);
    if (node && architecture === HOST_ARCHITECTURE) await addNode(root, node);
    await sh(['tar', '-cf', `${root}.tar`, '-C', root, '.']);
    await sh([crane, 'append', '--oci-empty-base', '-f', `${root}.tar`, '-t', image]);
    // It runs as root, so that a test sees whether the Dockerfile changes that.
    const config = ['--env=PATH=/usr/bin', '--env=LD_LIBRARY_PATH=/nodejs/lib', '--user=0'];
    await sh([crane, 'mutate', image, `--set-platform=linux/${architecture}`, ...config]);
    images.push(`--manifest=${image}`);
  }
  await sh([crane, 'index', 'append', ...images, `--tag=${name}:latest`]);
  return `${name}:latest`;
}
