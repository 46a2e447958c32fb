// One clone goes through its releases in order, so each test builds on the one before.
import { appendFile, mkdir, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { freePort, LOOPBACK, scratchDirectory, serveOnLoopback } from '@bellwether/testkit';
import { afterAll, beforeAll, expect, inject, test } from 'vitest';
import { WORKSPACE } from '../setup/cache.js';
import { cloneCheckout } from './clone.ts';
import { attempt, sh } from './shell.ts';

const { cosign, crane, helm, emptyBase, buildahEnv, ...shipyard } = inject('shipyard');
const registry = `${shipyard.registry}/released`;
const providers = ['aws', 'azure', 'openstack'];
const everything = ['aws', 'azure', 'cli', 'core', 'openstack'];
const { path: dir, remove } = scratchDirectory();
const remote = join(dir, 'remote.git');
/** What any program asked of a host other than loopback. The proxy passes nothing on. */
const outside = [];
let cwd, env, proxy;

const inClone = (...line) => sh(line, { cwd, env });
const lines = (text) => text.split('\n').filter(Boolean);
const remoteTags = async () => lines(await sh(['git', 'tag'], { cwd: remote }));
const folderOf = (project) => join(cwd, project === 'core' ? 'packages' : 'apps', project);
const versionOf = async (project) =>
  JSON.parse(await readFile(join(folderOf(project), 'package.json'), 'utf8')).version;
const verify = (command, ...args) =>
  attempt([cosign, command, '--key=cosign.pub', '--insecure-ignore-tlog', ...args], {
    cwd: dir,
    env,
  });

beforeAll(async () => {
  cwd = await cloneCheckout(dir);
  await sh(['npm', 'ci'], { cwd });
  await mkdir(join(cwd, '.cache'));
  await symlink(WORKSPACE.cache, join(cwd, '.cache/programs'));
  await sh(['git', 'init', '--bare', remote]);

  const server = createServer((request, response) => {
    outside.push(request.url);
    response.writeHead(403).end();
  }).on('connect', (request, socket) => {
    outside.push(request.url);
    socket.destroy();
  });
  proxy = await serveOnLoopback(server);

  // Stands in for GitHub's client: it keeps its arguments, and knows of no release.
  await mkdir(join(dir, 'bin'));
  const gh = `#!/bin/sh\necho "$@" >>"${dir}/gh.log"\n[ "$2" != view ]\n`;
  await writeFile(join(dir, 'bin/gh'), gh, { mode: 0o755 });

  env = {
    ...buildahEnv,
    ...Object.fromEntries(
      ['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'].map((name) => [name, proxy.url]),
    ),
    no_proxy: '',
    NO_PROXY: '',
    npm_config_update_notifier: 'false',
    COSIGN_PASSWORD: 'test',
    PATH: `${join(dir, 'bin')}:${await sh(['printenv', 'PATH'])}`,
  };
  await sh([cosign, 'generate-key-pair'], { cwd: dir, env });
});
afterAll(async () => {
  await proxy?.close();
  await remove();
});

function tryRelease(flags = [], moreEnv = {}) {
  const usual = [`--registry=${registry}`, `--key=${dir}/cosign.key`, `--base-image=${emptyBase}`];
  const line = ['npm', 'run', 'release', '--', ...usual, `--remote=${remote}`, ...flags];
  return attempt(line, { cwd, env: { ...env, ...moreEnv } });
}

/** Releases, and gives the projects that got a tag. */
async function release(...flags) {
  const before = await remoteTags();
  const { code, stdout, stderr } = await tryRelease(flags);
  expect(code, stdout + stderr).toBe(0);
  expect(await inClone('git', 'status', '--short')).toBe('');
  const added = (await remoteTags()).filter((tag) => !before.includes(tag));
  const projects = added.map((tag) => tag.split('@')[0]);
  for (const project of projects) expect(added).toContain(`${project}@${await versionOf(project)}`);
  return projects;
}

async function commit(message, file) {
  await appendFile(join(cwd, file), '\n');
  await inClone('git', 'commit', '--all', `--message=${message}`);
}

/** How many versions the registry has of each provider's image, and of its chart. */
async function versionsInRegistry() {
  const count = async (repository) =>
    lines(await sh([crane, 'ls', repository])).filter((tag) => /^\d/.test(tag)).length;
  const counts = providers.map(async (app) => [
    app,
    [
      await count(`${registry}/bellwether-${app}`),
      await count(`${registry}/charts/bellwether-${app}`),
    ],
  ]);
  return Object.fromEntries(await Promise.all(counts));
}

async function expectPublished(project) {
  const version = await versionOf(project);
  const name = `bellwether-${project}`;
  const files = join(cwd, 'dist/release', `${project}@${version}`);
  const [tarball, sbom] = [`${name}-${version}.tgz`, `${name}-${version}.cdx.json`];
  const signed = project === 'core' ? [tarball] : [sbom, tarball];
  expect(await readdir(files)).toEqual(signed.flatMap((file) => [file, `${file}.sigstore.json`]));
  for (const path of signed.map((file) => join(files, file))) {
    expect(await verify('verify-blob', `--bundle=${path}.sigstore.json`, path)).toMatchObject({
      code: 0,
    });
  }
  const changelog = await readFile(join(folderOf(project), 'CHANGELOG.md'), 'utf8');
  expect(changelog).toMatch(new RegExp(`^##? ${version} `));
  if (project === 'core') return;

  await sh(['tar', '-xzf', join(files, tarball)], { cwd: dir });
  expect(await sh([join(dir, 'package/dist/main.js'), '--version'])).toBe(version);
  if (project === 'cli') return;

  const [image, chart] = [`${registry}/${name}`, `${registry}/charts/${name}`];
  expect(await verify('verify', `${image}:${version}`)).toMatchObject({ code: 0 });
  expect(await verify('verify', `${chart}:${version}`)).toMatchObject({ code: 0 });
  const attested = await verify('verify-attestation', '--type=cyclonedx', `${image}:${version}`);
  const { predicate } = JSON.parse(atob(JSON.parse(attested.stdout).payload));
  expect(predicate).toEqual(JSON.parse(await readFile(join(files, sbom), 'utf8')));
  expect(predicate.metadata.component).toMatchObject({ name: `@bellwether/${project}`, version });

  const { config } = JSON.parse(await sh([crane, 'config', `${image}:${version}`]));
  expect(config.Labels['org.opencontainers.image.revision']).toBe(
    await inClone('git', 'rev-parse', `${project}@${version}^{commit}`),
  );
  const render = [helm, 'template', `oci://${chart}`, `--version=${version}`, '--plain-http'];
  const rendered = await sh(render, { env: { ...env, HELM_CACHE_HOME: dir } });
  expect(rendered).toContain(`image: "${image}:${version}"`);
}

test('a bad flag, a wrong password, uncommitted work and a dry run tag nothing', async () => {
  const head = await inClone('git', 'rev-parse', 'HEAD');
  const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
  expect(await tryRelease(['--regsitry=x'])).toMatchObject(refusal('The flags are --registry'));
  expect(await tryRelease(['--registry=team'])).toMatchObject(refusal('must be a host'));
  expect(await tryRelease([], { COSIGN_PASSWORD: 'x' })).toMatchObject(refusal('decrypt'));
  expect(await tryRelease(['--again'])).toMatchObject(refusal('a commit with a tag'));
  await writeFile(join(cwd, 'apps/aws/src/new.ts'), '');
  expect(await tryRelease()).toMatchObject(refusal('apps/aws/src/new.ts'));
  await rm(join(cwd, 'apps/aws/src/new.ts'));

  expect(await inClone('npm', 'run', 'release', '--dry-run')).toContain('apps/aws/CHANGELOG.md');
  expect(await inClone('git', 'status', '--short')).toBe('');
  expect(await inClone('git', 'tag')).toBe('');
  expect(await inClone('git', 'rev-parse', 'HEAD')).toBe(head);
});

test('the first release ships everything', async () => {
  expect(await release()).toEqual(everything);
  for (const project of everything) await expectPublished(project);
  expect(await sh(['git', 'rev-parse', 'main'], { cwd: remote })).toBe(
    await inClone('git', 'rev-parse', 'HEAD'),
  );
});

test('what the key did not sign does not verify', async () => {
  expect(await verify('verify', emptyBase)).toMatchObject({
    stderr: expect.stringContaining('no signatures found'),
  });
});

test('a change to the docs or to tests releases nothing', async () => {
  await commit('fix(docs): fix a link', 'docs/aws-checks.md');
  await commit('test(testkit): wait longer', 'packages/testkit/src/wait.ts');
  expect(await release()).toEqual([]);
});

test('a fix in apps/aws releases aws alone, and --again finishes what the registry cut short', async () => {
  await commit('fix(aws): read the zone', 'apps/aws/src/main.ts');
  expect(await tryRelease([`--registry=${LOOPBACK}:${await freePort()}`])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/> aws@[\d.]+: tagged, but not all published/),
  });
  expect(await release('--again', '--github')).toEqual([]);
  await expectPublished('aws');
  expect(await versionsInRegistry()).toEqual({ aws: [2, 2], azure: [1, 1], openstack: [1, 1] });

  const tag = `aws@${await versionOf('aws')}`;
  expect(await remoteTags()).toContain(tag);
  const calls = await readFile(join(dir, 'gh.log'), 'utf8');
  expect(calls).toMatch(new RegExp(`release create ${tag} [^]*read the zone.*\nrelease upload`));
  expect(calls).toMatch(new RegExp(`release upload ${tag} .*\\.tgz\\.sigstore\\.json\n$`));
});

test('--again repeats the very image', async () => {
  const digest = async () =>
    sh([crane, 'digest', `${registry}/bellwether-aws:${await versionOf('aws')}`]);
  const first = await digest();
  await release('--again');
  expect(await digest()).toBe(first);
});

test("the Dockerfile affects only providers, core all, and core's bump does not hide a larger one", async () => {
  const plan = () => inClone('npm', 'run', 'release', '--', '--dry-run');
  const tagsIn = (text) => text.match(/(?<=\.md for )\S+/g).sort();
  const projectsIn = (text) => tagsIn(text).map((tag) => tag.split('@')[0]);
  await commit('fix: move to a newer base', 'Dockerfile');
  expect(projectsIn(await plan())).toEqual(providers);

  await commit('feat(aws)!: rename a flag', 'apps/aws/src/main.ts');
  await commit('fix(core): wait less', 'packages/core/src/index.ts');
  const text = await plan();
  expect(projectsIn(text)).toEqual(everything);
  expect(text).toContain('wait less');
  expect(text.match(/Updated core to /g)).toHaveLength(everything.length - 1);
  expect(tagsIn(text).filter((tag) => tag.endsWith('.0'))).toEqual([
    expect.stringMatching(/^aws@/),
  ]);
});

test('a release leaves the lock file right and the sources formatted', async () => {
  const lock = JSON.parse(await readFile(join(cwd, 'package-lock.json'), 'utf8'));
  expect(lock.packages['apps/azure'].version).toBe(await versionOf('azure'));
  await inClone('npx', 'prettier', '--check', '{apps,packages}/*/{package.json,CHANGELOG.md}');
});

test('neither releasing nor verifying asked for any host but loopback', async () => {
  expect(outside).toEqual([]);
  // The proxy does see what is sent through it. Git sends even loopback requests there.
  await attempt(['git', 'ls-remote', `http://${registry}`], { env });
  expect(outside).toContainEqual(expect.stringContaining(registry));
});
