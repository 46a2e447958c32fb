// Helm installs a chart on a real API server. The kubelet's part is played here.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, readFile, writeFile } from 'node:fs/promises';
import { request } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { LOOPBACK, startControlPlane, startProgram, waitFor } from '@bellwether/testkit';
import { afterAll, beforeAll } from 'vitest';
import { parse } from 'yaml';
import { chartOf, helm, mainOf, run } from './helm.ts';

export const uniqueName = (stem) => `${stem}-${randomBytes(4).toString('hex')}`;

export function usePlane(options?) {
  const suite = {};
  beforeAll(async () => void (suite.plane = await startControlPlane(options)));
  afterAll(() => suite.plane?.stop());
  return suite;
}

/** A namespace that enforces a pod security level, and a release to install in it. */
export async function newRelease(
  plane,
  app,
  { onTestFinished, task },
  level = 'restricted',
  namespace = uniqueName('bellwether'),
) {
  const labels = { 'pod-security.kubernetes.io/enforce': level };
  await plane.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace, labels } });
  const name = `bellwether-${app}`;
  const where = [`--kubeconfig=${plane.kubeconfig}`, `--namespace=${namespace}`];
  const userOf = (component) => `system:serviceaccount:${namespace}:${name}-${component}`;

  async function createPod(component, nodeName?) {
    const kind = component === 'agent' && app !== 'openstack' ? 'daemonsets' : 'deployments';
    const workload = `/apis/apps/v1/namespaces/${namespace}/${kind}/${name}-${component}`;
    const { metadata, spec } = (await plane.get(workload)).spec.template;
    return plane.create(`/api/v1/namespaces/${namespace}/pods`, {
      metadata: { ...metadata, name: uniqueName(component) },
      spec: { ...spec, nodeName },
    });
  }

  return {
    namespace,
    userOf,
    createPod,
    install: (values?, chart = chartOf(app)) =>
      helm(['upgrade', '--install', name, chart, ...where], values),
    uninstall: (...flags) => run('helm', ['uninstall', name, ...where, ...flags]),
    refusals: async (component) =>
      (await plane.requests({ user: userOf(component) }))
        .filter(({ code }) => code === 403 || code === 422)
        .map(({ verb, uri }) => `${verb} ${uri}`),
    async start(component, { nodeName, env } = {}) {
      const pod = await createPod(component, nodeName);
      const program = await runPod(plane, mainOf(app), pod, env);
      onTestFinished(async () => {
        program.kill('SIGKILL');
        await program.exited;
        if (task.result.state === 'fail') console.error(program.stderr());
      });
      await untilProbesPass(pod, program);
      return { ...program, pod };
    },
  };
}

/** A token that is bound to the pod, as a kubelet asks for. */
async function tokenOf(plane, { metadata: { namespace, name, uid }, spec }) {
  const account = `/api/v1/namespaces/${namespace}/serviceaccounts/${spec.serviceAccountName}`;
  const boundObjectRef = { apiVersion: 'v1', kind: 'Pod', name, uid };
  return (await plane.create(`${account}/token`, { spec: { boundObjectRef } })).status.token;
}

async function kubeconfigOf(plane, pod) {
  const config = parse(await readFile(plane.kubeconfig, 'utf8'));
  config.users[0].user = { token: await tokenOf(plane, pod) };
  const file = join(plane.dir, uniqueName('kubeconfig'));
  await writeFile(file, JSON.stringify(config));
  return file;
}

/** Makes dry runs of writes as the pod. Each gives `allowed`, or the API server's objection. */
export async function attemptsOf(plane, pod) {
  const ca = await readFile(join(plane.dir, 'ca.crt'));
  const authorization = `Bearer ${await tokenOf(plane, pod)}`;
  return async (method, path, body?, patchType = 'strategic-merge') => {
    const type = method === 'PATCH' ? `${patchType}-patch+json` : 'json';
    const headers = { authorization, 'content-type': `application/${type}` };
    const sent = request(`${plane.url}${path}?dryRun=All`, { method, ca, headers });
    const [response] = await once(sent.end(JSON.stringify(body)), 'response');
    const { message } = await json(response);
    return response.statusCode < 300 ? 'allowed' : message;
  };
}

export async function runPod(plane, main, pod, cloudEnv) {
  const { metadata, spec } = pod;
  const [
    {
      command = ['node', '/app/main.js'],
      args,
      env: variables = [],
      volumeMounts = [],
      ports = [],
    },
  ] = spec.containers;
  const isPerNode = variables.some(({ name }) => name === 'BELLWETHER_NODE_NAME');
  if (isPerNode && !args.some((arg) => arg.startsWith(`--metadata-url=http://${LOOPBACK}:`))) {
    throw new Error("An agent with no simulator would ask this machine's metadata service");
  }
  const fields = {
    'metadata.name': metadata.name,
    'spec.nodeName': spec.nodeName,
    'status.podIP': LOOPBACK,
  };
  const env = {};
  const expand = (text) => text.replace(/\$\((\w+)\)/g, (whole, name) => env[name] ?? whole);
  const dataOf = async (secret) =>
    (await plane.get(`/api/v1/namespaces/${metadata.namespace}/secrets/${secret}`)).data;
  for (const { name, value, valueFrom: { fieldRef, secretKeyRef: ref } = {} } of variables) {
    if (ref) env[name] = atob((await dataOf(ref.name))[ref.key]);
    else env[name] = fieldRef ? fields[fieldRef.fieldPath] : expand(value);
  }
  if (spec.automountServiceAccountToken !== false) env.KUBECONFIG = await kubeconfigOf(plane, pod);

  // Pods share this machine, so each listens on a free port of loopback.
  const listen = new RegExp(`^(--listen=)(\\[${LOOPBACK}\\])?:${ports[0]?.containerPort}$`);
  let line = args.map((arg) =>
    expand(arg).replace(listen, (_, flag, host = LOOPBACK) => `${flag}${host}:0`),
  );
  for (const { name, mountPath } of volumeMounts) {
    const { secret } = spec.volumes.find((volume) => volume.name === name);
    if (!secret) continue;
    const folder = await mkdtemp(join(plane.dir, 'volume-'));
    for (const [key, data] of Object.entries(await dataOf(secret.secretName))) {
      await writeFile(join(folder, key), data, 'base64');
    }
    line = line.map((arg) => arg.replace(`=${mountPath}/`, `=${folder}/`));
  }
  return startProgram(main, line, {
    env: { ...cloudEnv, ...env },
    nodeFlags: command.slice(1, -1),
  });
}

export async function fetchFrom(program, path) {
  const { port } = program.logs().find(({ msg }) => msg === 'Serving health and metrics');
  return fetch(`http://${LOOPBACK}:${port}${path}`);
}

export async function untilProbesPass({ spec: { containers } }, program) {
  const [{ startupProbe, livenessProbe, readinessProbe }] = containers;
  for (const { httpGet } of [startupProbe, livenessProbe, readinessProbe]) {
    const passes = async () => (await fetchFrom(program, httpGet.path)).ok;
    await waitFor(httpGet.path, passes, { timeoutMs: 60_000 });
  }
}
