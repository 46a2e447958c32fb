import { join } from 'node:path';
import { freePort, killServer, LOOPBACK, retryOnTakenPort, startServer } from '@bellwether/testkit';
import type {} from 'vitest';
import type { TestProject } from 'vitest/node';
import { installFromConda } from '../setup/conda.js';

/** Without jsonpath-ng, EventBridge can't deliver to a queue. */
const MOTO = {
  name: 'moto',
  packages: ['moto=5.1', 'flask', 'flask-cors', 'jsonpath-ng'],
  programs: ['moto_server'],
};

declare module 'vitest' {
  interface ProvidedContext {
    motoUrl: string;
  }
}

/** Installs and starts moto, an independent mock of AWS that keeps its state in memory. */
export async function startMoto(): Promise<{ url: string; stop: () => Promise<void> }> {
  const program = join(await installFromConda(MOTO), 'moto_server');
  return retryOnTakenPort(async () => {
    const port = String(await freePort());
    const url = `http://${LOOPBACK}:${port}`;
    const server = await startServer(program, ['-H', LOOPBACK, '-p', port], (child) =>
      child.stderr().includes(`Running on ${url}`),
    );
    return { url, stop: () => killServer(server) };
  });
}

/** vitest's globalSetup. */
export default async function provideMoto(project: TestProject) {
  const { url, stop } = await startMoto();
  project.provide('motoUrl', url);
  return stop;
}
