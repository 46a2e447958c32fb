import { scratchDirectory } from '@bellwether/testkit';
import type {} from 'vitest';
import type { TestProject } from 'vitest/node';
import { installFromDebian } from '../real/debian.ts';
import { releasePrograms, type Programs } from '../release/programs.ts';
import { installFromConda } from '../setup/conda.js';
import { progress, SetupError } from '../setup/shell.js';
import { installImagesNode, pushBase } from './base-images.ts';
import { isolateBuildah } from './buildah.ts';
import { startRegistry } from './registry.ts';

const LINTERS = {
  name: 'actionlint',
  packages: ['actionlint=1.7', 'shellcheck'],
  programs: ['actionlint', 'shellcheck'],
};

interface Shipyard extends Programs {
  /** The folder that holds actionlint and shellcheck. */
  linters: string;
  registry: string;
  nodeBase: string;
  /** Quicker, for images that are not run. */
  emptyBase: string;
  buildahEnv: Record<string, string>;
}

declare module 'vitest' {
  interface ProvidedContext {
    shipyard: Shipyard;
  }
}

/** vitest's globalSetup. */
export default async function provideShipyard(project: TestProject) {
  if (process.getuid?.() !== 0) {
    throw new SetupError('These tests run images with chroot, which takes root.');
  }
  await installFromDebian(['buildah', 'docker-registry']);
  const programs = await releasePrograms();
  const linters = await installFromConda(LINTERS);
  const node = await installImagesNode();

  progress('Starting a registry, and making base images');
  const { path: dir, remove } = scratchDirectory();
  const { host, stop } = await startRegistry(dir);
  const { crane } = programs;
  project.provide('shipyard', {
    ...programs,
    linters,
    registry: host,
    nodeBase: await pushBase(`${host}/base/node`, { dir, crane, node }),
    emptyBase: await pushBase(`${host}/base/empty`, { dir, crane }),
    buildahEnv: await isolateBuildah(dir),
  });
  return async () => {
    await stop();
    await remove();
  };
}
