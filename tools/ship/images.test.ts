import { randomUUID } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { awsAdapter } from '@bellwether/aws/contract-adapter';
import * as aws from '@bellwether/aws/simulator';
import { azureAdapter } from '@bellwether/azure/contract-adapter';
import * as azure from '@bellwether/azure/simulator';
import { openStackAdapter } from '@bellwether/openstack/contract-adapter';
import { scratchDirectory, startControlPlane } from '@bellwether/testkit';
import { createTenant, fleetAgentIdentity, nodeCondition } from '@bellwether/testkit/contract';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { buildTagOf } from '../image/tag.js';
import { ROOT } from '../setup/shell.js';
import { unpackImage } from './container.ts';
import { attempt, sh } from './shell.ts';

const { crane, registry, nodeBase, emptyBase, buildahEnv } = inject('shipyard');
const scratch = scratchDirectory();
const inRoot = { cwd: ROOT, env: buildahEnv };
const json = async (...line) => JSON.parse(await sh(line));

let plane;
beforeAll(async () => {
  plane = await startControlPlane({ audit: false });
});
afterAll(async () => {
  await plane?.stop();
  await scratch.remove();
});

const onNode = (simulator, terminate) => async (name) => {
  const metadata = await simulator.startMetadataSimulator();
  onTestFinished(metadata.close);
  terminate(metadata);
  return {
    identity: { user: `system:node:${name}`, groups: ['system:nodes'] },
    flags: [`--node-name=${name}`, `--metadata-url=${metadata.url}`],
  };
};

/** `doom` makes a machine that is about to go, and says how an agent learns of it. */
const providers = {
  aws: {
    adapter: awsAdapter,
    sdk: /@aws-sdk\/|@smithy\//,
    doom: onNode(aws, (metadata) => metadata.interrupt('terminate')),
  },
  azure: {
    adapter: azureAdapter,
    sdk: /@azure\//,
    doom: onNode(azure, (metadata) => metadata.schedule('Preempt')),
  },
  openstack: {
    adapter: openStackAdapter,
    sdk: /openstack-client/,
    async doom(_name, cloud, container) {
      const [account, id] = [cloud.addAccount(), randomUUID()];
      account.servers.set(id, { taskState: 'deleting' });
      const file = await container.mount('clouds.yaml', account.cloudsYaml());
      return {
        identity: await fleetAgentIdentity(plane),
        providerID: `openstack:///${id}`,
        flags: ['--os-cloud=openstack', `--clouds-file=${file}`],
      };
    },
  },
};

describe.each(Object.entries(providers))('the image of %s', (app, { adapter, sdk, doom }) => {
  let image, version, cloud, container, env;

  beforeAll(async () => {
    ({ version } = JSON.parse(await readFile(join(ROOT, 'apps', app, 'package.json'), 'utf8')));
    const flags = [`--registry=${registry}/images`, `--base-image=${nodeBase}`, '--push'];
    await sh(['npx', 'nx', 'image', app, ...flags], inRoot);
    image = `${registry}/images/bellwether-${app}:${buildTagOf(app, nodeBase)}`;
    container = await unpackImage(crane, image, scratch.path);
    cloud = await adapter.start();
    env = { ...cloud.env, AWS_EC2_METADATA_DISABLED: 'true' };
    if (env.NODE_EXTRA_CA_CERTS) {
      const ca = await readFile(env.NODE_EXTRA_CA_CERTS, 'utf8');
      env.NODE_EXTRA_CA_CERTS = await container.mount('ca.pem', ca);
    }
  });
  afterAll(() => cloud?.stop());

  async function outputOf(...args) {
    const child = container.start(args, env);
    expect({ ...(await child.exited), stderr: child.stderr() }).toMatchObject({
      code: 0,
      stderr: '',
    });
    return child.stdout();
  }

  async function serve(kubeconfig, args) {
    const view = ['config', 'view', '--flatten', `--kubeconfig=${kubeconfig}`];
    const file = await container.mount(`${args[0]}.kubeconfig`, await plane.kubectl(view));
    const child = container.start([...args, `--kubeconfig=${file}`], env);
    onTestFinished(async ({ task }) => {
      child.kill('SIGKILL');
      await child.exited;
      if (task.result?.state === 'fail') console.error(child.stderr());
    });
    return child;
  }

  test('is one layer on each architecture of its base, with labels', async () => {
    const { manifests } = await json(crane, 'manifest', image);
    const platforms = manifests.map(({ platform }) => `${platform.os}/${platform.architecture}`);
    expect(platforms.sort()).toEqual(['linux/amd64', 'linux/arm64']);

    const added = new Set();
    for (const platform of platforms) {
      const { config, rootfs } = await json(crane, 'config', `--platform=${platform}`, image);
      const base = await json(crane, 'config', `--platform=${platform}`, nodeBase);
      expect(rootfs.diff_ids.slice(0, -1)).toEqual(base.rootfs.diff_ids);
      added.add(rootfs.diff_ids.at(-1));
      expect(config.User).toBe('65532:65532');
      expect(config.Labels).toMatchObject({
        'org.opencontainers.image.title': `bellwether-${app}`,
        'org.opencontainers.image.description': expect.stringMatching(/^Bellwether for \w+$/),
        'org.opencontainers.image.version': version,
        'org.opencontainers.image.revision': expect.stringMatching(/^[0-9a-f]{40}$/),
        'org.opencontainers.image.created': expect.stringMatching(/^\d{4}-.*Z$/),
        'org.opencontainers.image.licenses': 'Apache-2.0',
        'org.opencontainers.image.base.name': nodeBase,
      });
    }
    expect(added.size).toBe(1);
  });

  test('adds at most 10 MB: its bundle and licences, no other cloud and no simulator', async () => {
    const { layers } = await json(crane, 'manifest', '--platform=linux/amd64', image);
    const layer = scratchDirectory();
    onTestFinished(layer.remove);
    const unpack = '"$0" blob "$1" | tar -xz';
    await sh(['sh', '-c', unpack, crane, `${image}@${layers.at(-1).digest}`], { cwd: layer.path });

    const files = {};
    let bytes = 0;
    for (const path of await readdir(layer.path, { recursive: true })) {
      const info = await stat(join(layer.path, path));
      if (!info.isFile()) continue;
      expect(info, `${path} is read-only to the app`).toMatchObject({ uid: 0, mode: 0o100755 });
      bytes += info.size;
      files[path] = await readFile(join(layer.path, path), 'utf8');
    }
    console.info(`${app}: ${bytes} bytes, ${layers.at(-1).size} compressed`);
    expect(bytes).toBeLessThanOrEqual(10_000_000);
    expect(Object.keys(files).filter((path) => !/^app\/chunks\/[^/]+\.js$/.test(path))).toEqual([
      'app/LICENSE',
      'app/THIRD-PARTY-LICENSES.txt',
      'app/main.js',
      'app/package.json',
      'app/sbom.cdx.json',
    ]);

    const holding = (pattern) => Object.keys(files).filter((path) => pattern.test(files[path]));
    expect(holding(sdk)).toEqual(
      expect.arrayContaining(['app/THIRD-PARTY-LICENSES.txt', 'app/sbom.cdx.json']),
    );
    for (const other of Object.values(providers).filter((other) => other.sdk !== sdk)) {
      expect(holding(other.sdk)).toEqual([]);
    }
    // Names survive bundling, and every simulator is served by this function.
    expect(holding(/runCommandLine/)).not.toEqual([]);
    expect(holding(/serveOnLoopback|start\w+Simulator/)).toEqual([]);
  });

  test('runs the controller as 65532 until a check is ready, and stops on SIGTERM', async () => {
    expect(await outputOf('--version')).toBe(`${version}\n`);
    await plane.apply(await outputOf('crds'));
    const controller = await serve(plane.kubeconfig, ['controller', ...cloud.flags]);
    const check = await (await createTenant({ adapter, cloud, plane })).addCheck('front');
    await check.until(({ status }) => status.phase === 'Provisioned');

    const status = await readFile(`/proc/${controller.pid}/status`, 'utf8');
    expect(status).toMatch(/^Uid:(\t65532){4}\nGid:(\t65532){4}$/m);
    controller.kill('SIGTERM');
    expect(await controller.exited).toMatchObject({ code: 0 });
  });

  test('runs the agent until it marks a Node', async () => {
    const name = `node-${app}`;
    const { identity, providerID, flags } = await doom(name, cloud, container);
    await plane.createNode(name, { providerID });
    await serve(await plane.kubeconfigFor(identity), ['agent', ...flags]);
    expect(await nodeCondition(plane, name, 'True')).toMatchObject({
      reason: 'TerminationRequested',
    });
  });
});

test('with no registry, the image stays in the builder', async () => {
  await sh(['npx', 'nx', 'image', 'aws', `--base-image=${emptyBase}`], inRoot);
  const names = await sh(['buildah', 'images', '--format={{.Name}}:{{.Tag}}'], inRoot);
  expect(names).toMatch(/^localhost\/bellwether-aws:\d+\.\d+\.\d+-[0-9a-f]{12}-[0-9a-f]{8}$/m);
});

test('a base that is not there fails the build', async () => {
  const flag = `--base-image=${registry}/base/absent`;
  const { code, stdout, stderr } = await attempt(['npx', 'nx', 'image', 'aws', flag], inRoot);
  expect(code).not.toBe(0);
  expect(stdout + stderr).toContain('manifest unknown');
});
