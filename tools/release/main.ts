// `npm run release`
import { chooseBuilder, imageFlags } from '../image/build.ts';
import { parseRegistry } from '../image/registry.ts';
import { progress, run, SetupError, workspaceBin } from '../setup/shell.js';
import { checkCheckout, git, tagsAtHead } from './git.ts';
import { attachToGitHub } from './github.ts';
import { releasePrograms } from './programs.ts';
import { releaseOf, type Release } from './projects.ts';
import { publish, type Publisher } from './publish.ts';
import { runScript, type Values } from './script.ts';
import { openSigner } from './signer.ts';

const flags = {
  ...imageFlags,
  key: { type: 'string' },
  remote: { type: 'string' },
  github: { type: 'boolean' },
  again: { type: 'boolean' },
  'dry-run': { type: 'boolean' },
} as const;

const nx = (...args: string[]) => run(workspaceBin('nx'), args);

/** Finds what is wrong with the flags, the programs or the key while nothing is tagged yet. */
async function prepare(values: Values<typeof flags>): Promise<Publisher> {
  const { registry, key, source, github, remote, again } = values;
  if (!registry || !key) {
    throw new SetupError('A release takes --registry and --key. To see it first, use --dry-run.');
  }
  if (github && !remote && !again) throw new SetupError('--github takes a --remote to push to.');
  const image = {
    registry: parseRegistry(registry),
    builder: chooseBuilder(values.builder),
    baseImage: values['base-image'],
    source,
  };
  await checkCheckout();
  const programs = await releasePrograms();
  return { image, programs, signer: await openSigner(programs.cosign, key) };
}

/** Has Nx write the versions and changelogs, commit and tag. Gives the new tags. */
async function tagNewVersions(): Promise<string[]> {
  const before = await git('rev-parse', 'HEAD');
  await nx('release', '--skip-publish');
  return (await git('rev-parse', 'HEAD')) === before ? [] : tagsAtHead();
}

async function ship(releases: Release[], publisher: Publisher, values: Values<typeof flags>) {
  const projects = releases.map(({ project }) => project).join();
  await nx('run-many', '--target=build', `--projects=${projects}`, '--output-style=static');
  // Before the registry: a version whose tag is refused must not be published.
  if (values.remote) {
    const branch = await git('branch', '--show-current');
    const refs = [...(branch ? [branch] : []), ...releases.map(({ tag }) => `refs/tags/${tag}`)];
    await run('git', ['push', '--atomic', values.remote, ...refs]);
  }
  for (const release of releases) {
    const files = await publish(release, publisher);
    if (values.github) await attachToGitHub(release, files);
  }
}

await runScript(flags, async (values) => {
  // npm keeps a --dry-run that has no `--` before it, and tells only the environment.
  if (values['dry-run'] || process.env.npm_config_dry_run === 'true') {
    return nx('release', '--dry-run', '--skip-publish');
  }
  const publisher = await prepare(values);
  const releases = (await (values.again ? tagsAtHead() : tagNewVersions())).flatMap(releaseOf);
  if (releases.length === 0) {
    if (values.again) throw new SetupError('--again takes a commit with a tag like aws@1.2.0.');
    progress('Nothing to release');
    return;
  }

  const tags = releases.map(({ tag }) => tag).join(', ');
  await ship(releases, publisher, values).catch((error: unknown) => {
    progress(`${tags}: tagged, but not all published. Fix the fault below, and add --again.`);
    throw error;
  });
  progress(`Released ${tags}`);
});
