import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  freePort,
  killServer,
  LOOPBACK,
  retryOnTakenPort,
  scratchDirectory,
  startServer,
} from '@bellwether/testkit';
import type {} from 'vitest';
import type { TestProject } from 'vitest/node';
import { progress } from '../../setup/shell.js';
import { installFromDebian } from '../debian.ts';
import { settingsFiles } from './settings.ts';
import { chooseEndpoints, SERVICES, type Service, type Site } from './site.ts';

const START_TIMEOUT_MS = 5 * 60_000;

declare module 'vitest' {
  interface ProvidedContext {
    openstack: Site;
  }
}

function startService({ python, dir }: Site, service: Service) {
  const script = fileURLToPath(new URL(`python/run_${service}.py`, import.meta.url));
  // -B keeps bytecode out of the source tree.
  return startServer(
    python,
    ['-B', script, dir],
    () => existsSync(join(dir, `${service}.listening`)),
    START_TIMEOUT_MS,
  );
}

async function launch() {
  const scratch = scratchDirectory();
  const site: Site = {
    dir: scratch.path,
    python: '/usr/bin/python3',
    region: 'RegionOne',
    password: `p${randomUUID()}`,
    pageSize: 3,
    endpoints: await chooseEndpoints(async () => `http://${LOOPBACK}:${await freePort()}`),
  };
  for (const [name, text] of Object.entries(settingsFiles(site))) {
    await writeFile(join(site.dir, name), text);
  }

  const starts = SERVICES.map((service) => startService(site, service));
  const stop = async () => {
    // Also tells a server that still waits for another one to give up.
    await writeFile(join(site.dir, 'stopping'), '');
    await Promise.allSettled(starts.map(async (start) => killServer(await start)));
    await scratch.remove();
  };
  try {
    await Promise.all(starts);
  } catch (error) {
    await stop();
    throw error;
  }
  return { site, stop };
}

/** Installs and starts an empty OpenStack on loopback: a catalog, an admin and one hypervisor. */
export async function startOpenStack(): Promise<{ site: Site; stop: () => Promise<void> }> {
  await installFromDebian([...SERVICES, 'openstacksdk'].map((name) => `python3-${name}`));
  progress(`Starting ${SERVICES.join(', ')}`);
  return retryOnTakenPort(launch);
}

/** vitest's globalSetup. */
export default async function provideOpenStack(project: TestProject) {
  const { site, stop } = await startOpenStack();
  project.provide('openstack', site);
  return stop;
}
