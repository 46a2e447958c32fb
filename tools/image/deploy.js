// `npm run deploy`: takes a checkout to a running install. It is JavaScript, to run before `npm ci`.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { installDependencies } from '../setup/dependencies.js';
import { progress, reportFailure, ROOT, run, SetupError, workspaceBin } from '../setup/shell.js';
import { checkRuntime } from '../setup/workspace.js';

const USAGE = `Usage: npm run deploy -- aws|azure|openstack --registry HOST/PATH
  for Helm:      [--namespace bellwether] [--kube-context NAME] [--values FILE]... [--set NAME=VALUE]...
  for the image: [--base-image IMAGE] [--builder buildah|docker]`;

function readFlags() {
  try {
    const { positionals, values } = parseArgs({
      allowPositionals: true,
      options: {
        registry: { type: 'string' },
        namespace: { type: 'string', short: 'n', default: 'bellwether' },
        'kube-context': { type: 'string' },
        values: { type: 'string', short: 'f', multiple: true, default: [] },
        set: { type: 'string', multiple: true, default: [] },
        'base-image': { type: 'string' },
        builder: { type: 'string' },
      },
    });
    const [app = '', ...more] = positionals;
    const chart = join(ROOT, 'apps', app, 'chart');
    if (more.length > 0 || !existsSync(chart)) throw new Error('Name one cloud.');
    if (!values.registry) throw new Error('Give a --registry that the cluster can pull from.');
    return { ...values, app, chart };
  } catch (error) {
    throw new SetupError(`${/** @type {Error} */ (error).message}\n${USAGE}`);
  }
}

/** @param {Record<string, string | string[] | undefined>} flags */
const spelt = (flags) =>
  Object.entries(flags).flatMap(([name, value = []]) =>
    [value].flat().map((one) => `--${name}=${one}`),
  );

async function deploy() {
  const { app, chart, registry, namespace, builder, set, ...flags } = readFlags();
  checkRuntime(process);
  const release = `bellwether-${app}`;
  const where = spelt({ namespace, 'kube-context': flags['kube-context'] });
  // npm runs this in the checkout's root, wherever it was called.
  const values = flags.values.map((file) => resolve(process.env.INIT_CWD ?? '.', file));

  progress('Asking the cluster, before the build takes its time');
  await run('helm', ['list', '--short', ...where]);
  await installDependencies();
  const base = flags['base-image'];
  const image = spelt({ registry, builder, 'base-image': base });
  await run(workspaceBin('nx'), ['image', app, ...image, '--push']);
  const { buildTagOf } = await import('./tag.js');
  // An empty tag is the chart's own, and ends that of an earlier base.
  const tag = base ? buildTagOf(app, base) : '';

  progress(`Installing ${release}, and waiting for its pods`);
  await run('helm', [
    ...['upgrade', '--install', release, chart, ...where, '--create-namespace'],
    ...spelt({ values, set: [`image.registry=${registry}`, `image.tag=${tag}`, ...set] }),
    // A file of values is the whole of them. Without one, an upgrade must not lose the earlier ones.
    ...(values.length === 0 ? ['--reset-then-reuse-values'] : []),
    ...['--wait', '--timeout=10m'],
  ]).catch((/** @type {unknown} */ error) => {
    progress(
      `If pods did not start, see what they need: helm get notes ${release} ${where.join(' ')}`,
    );
    throw error;
  });
}

await deploy().catch((/** @type {unknown} */ error) => {
  reportFailure(error);
  process.exitCode = 1;
});
