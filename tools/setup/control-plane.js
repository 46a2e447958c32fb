import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { unpackEnvtest } from './archive.js';
import { findCached, installOnce, WORKSPACE } from './cache.js';
import { condaEntry, installFromConda } from './conda.js';
import { findOnPath, hasProgram, progress, SetupError } from './shell.js';

const programs = ['etcd', 'kube-apiserver', 'kubectl'];

const FROM_CONDA = {
  name: 'control-plane',
  packages: ['kubernetes-server=1.34', 'kubernetes-client=1.34', 'etcd'],
  programs,
};

function archiveForThisMachine() {
  /** @type {unknown} */
  const table = JSON.parse(readFileSync(new URL('envtest-archives.json', import.meta.url), 'utf8'));
  const archives = /** @type {Record<string, import('./archive.js').Archive>} */ (table);
  return archives[`${process.platform}-${process.arch === 'x64' ? 'amd64' : process.arch}`];
}

/** @param {string} folder */
function checkAssets(folder) {
  const missing = programs.filter((program) => !hasProgram(folder, program));
  if (missing.length === 0) return resolve(folder);
  throw new SetupError(
    `KUBEBUILDER_ASSETS names ${folder}, which has no executable ${missing.join(', ')}. ` +
      'Correct it, or unset it to have the programs installed.',
  );
}

/**
 * Finds or installs etcd, kube-apiserver and kubectl.
 * @param {import('./cache.js').Context} context
 * @param {import('./archive.js').Archive | undefined} archive
 * @returns {Promise<string | undefined>} Their folder, or nothing when they are on PATH.
 */
export async function findControlPlane(context, archive) {
  const { env, cache } = context;
  if (env.KUBEBUILDER_ASSETS) return checkAssets(env.KUBEBUILDER_ASSETS);
  if (programs.every((program) => findOnPath(program, env))) return undefined;

  const sources = [
    { entry: condaEntry(FROM_CONDA), install: () => installFromConda(FROM_CONDA, context) },
  ];
  if (archive) {
    const entry = { name: 'envtest', source: archive.url, programs };
    const install = () => installOnce(entry, cache, (prefix) => unpackEnvtest(archive, prefix));
    sources.push({ entry, install });
  }

  const cached = sources.map(({ entry }) => findCached(entry, cache)).find(Boolean);
  if (cached) return cached;

  for (const { install } of sources) {
    try {
      return await install();
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      progress(error.message);
    }
  }
  throw new SetupError(
    [
      `Could not install ${programs.join(', ')}. Do one of these and try again:`,
      '- install micromamba (https://mamba.readthedocs.io) or conda;',
      '- put the three programs, for Kubernetes 1.34, on PATH or in a folder named by KUBEBUILDER_ASSETS.',
      ...(archive ? [`  All three are in ${archive.url}`] : []),
    ].join('\n'),
  );
}

/**
 * Finds or installs those three, and what envtest lacks: the scheduler, the controller manager and
 * the kubelet. All come from one folder, so that their versions agree.
 * @param {import('./cache.js').Context} context
 */
export async function findWholeCluster(context) {
  const all = [...programs, 'kube-controller-manager', 'kube-scheduler', 'kubelet'];
  const assets = context.env.KUBEBUILDER_ASSETS;
  if (assets && all.every((program) => hasProgram(assets, program))) return resolve(assets);
  return installFromConda({ ...FROM_CONDA, programs: all }, context);
}

/** Call it before `startControlPlane({ controllers: true })`. Gives the programs' folder. */
export async function provideWholeCluster() {
  const folder = await findWholeCluster(WORKSPACE);
  process.env.KUBEBUILDER_ASSETS = folder;
  return folder;
}

/** Tells the testkit, here and in child processes, where the programs are. Also vitest's globalSetup. */
export default async function provideControlPlane() {
  const folder = await findControlPlane(WORKSPACE, archiveForThisMachine());
  if (folder) process.env.KUBEBUILDER_ASSETS = folder;
}
