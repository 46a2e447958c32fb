import { copyFile, mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { buildImage, type ImageOptions } from '../image/build.ts';
import { progress, ROOT, run } from '../setup/shell.js';
import { pushChart } from './chart.ts';
import { outputOf } from './output.ts';
import type { Programs } from './programs.ts';
import type { Release } from './projects.ts';
import type { Signer } from './signer.ts';

export interface Publisher {
  image: ImageOptions;
  programs: Programs;
  signer: Signer;
}

/** Pushes and signs all that a built project ships, and gives the folder that holds its files. */
export async function publish(release: Release, { image, programs, signer }: Publisher) {
  const { tag, project, version, folder, kind } = release;
  progress(`Publishing ${tag}`);
  const files = join(ROOT, 'dist/release', tag);
  await rm(files, { recursive: true, force: true });
  await mkdir(files, { recursive: true });

  // Without its scripts, so that the tarball holds the very build that the image does.
  const packFlags = ['--ignore-scripts', '--loglevel=warn', `--pack-destination=${files}`];
  await run('npm', ['pack', folder, ...packFlags]);
  const sbom = join(files, `bellwether-${project}-${version}.cdx.json`);
  if (kind !== 'library') await copyFile(join(folder, 'dist/sbom.cdx.json'), sbom);

  if (kind === 'provider') {
    const digestOf = (name: string) => outputOf(programs.crane, ['digest', '--full-ref', name]);
    const pushed = await digestOf(await buildImage(project, image, { tag: version, push: true }));
    await signer.artifact(pushed);
    await signer.sbom(pushed, sbom);
    await signer.artifact(await digestOf(await pushChart(programs.helm, release, image)));
  }
  for (const name of await readdir(files)) await signer.file(join(files, name));
  return files;
}
