import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import {
  conditionOf,
  createPod,
  judgeEndpoints,
  loopbackCertificate,
  runProgram,
  serveOnLoopback,
  serviceManifests,
  startControlPlane,
  startStandInKubelet,
  startTcpProxy,
  waitFor,
} from '@bellwether/testkit';
import { afterAll, beforeAll, vi } from 'vitest';
import { mainOf } from '../../setup/apps.js';
import { openPool, patience } from '../pool.ts';

export const until = (what, probe) => waitFor(what, probe, patience);

/** One whole cluster for a file. Each test opens pools in it, each in a region of its own. */
export function useCluster() {
  vi.setConfig({ testTimeout: 120_000 });
  let plane;
  let regions = 0;
  beforeAll(async () => void (plane = await startControlPlane({ controllers: true })));
  afterAll(() => plane?.stop());

  return async ({ onTestFinished, onTestFailed }) => {
    const region = `eu-west-${++regions}`;
    const pool = await openPool({ plane, onCleanup: onTestFinished }, { region });
    onTestFailed(() => console.error(pool.programs.map(({ stderr }) => stderr()).join('\n')));
    const { namespace } = pool;
    onTestFinished(() => plane.delete(`/api/v1/nodes?labelSelector=pool=${namespace}`));
    return {
      ...pool,
      /** It has no controller, and once evicted it lingers until `finish`. */
      addPod: (node, name, more?) =>
        createPod(plane, name, { namespace, nodeName: node.name, ...more }),
      /** Those that were allowed. */
      evictions: async () =>
        (await plane.writes({ namespace, subresource: 'eviction' })).filter(
          ({ code }) => code === 201,
        ),
      pods: async () => (await plane.get(`/api/v1/namespaces/${namespace}/pods`)).items,
      cli: (...args) => runProgram(mainOf('cli'), [...args, `--kubeconfig=${plane.kubeconfig}`]),
    };
  };
}

/** Runs Deployments in a pool, and gives the judge of their Services once all are ready. */
export async function deploy({ plane, namespace, where, onCleanup }, ...services) {
  onCleanup(await startStandInKubelet(plane, { namespace, startMs: 0 }));
  const judge = await judgeEndpoints(plane, namespace);
  onCleanup(judge.stop);
  await plane.apply(
    services.flatMap((service) =>
      serviceManifests({ ...where, ...service, pod: { ...where.pod, ...service.pod } }),
    ),
  );
  await until('the Services', () =>
    services.every(({ name, replicas = 1 }) => judge.ready(name) === replicas),
  );
  return judge;
}

export const waitsForTurn = (node) =>
  until(
    `${node.name} to wait for its turn`,
    async () => conditionOf(await node.get(), 'DrainInProgress')?.reason === 'WaitingForTurn',
  );

/** What Bellwether has put on a Node. */
export async function tracesOn(node) {
  const { metadata, spec, status } = await node.get();
  return [
    ...Object.keys({ ...metadata.labels, ...metadata.annotations }).filter((key) =>
      /bellwether|exclude-from/.test(key),
    ),
    ...(spec.unschedulable ? ['cordon'] : []),
    ...(spec.taints ?? []).map(({ key }) => key),
    ...status.conditions
      .filter(({ type, status }) => status === 'True' && type !== 'Ready')
      .map(({ type }) => type),
  ];
}

/** A kubeconfig that reaches the API server through a network which a test can break. */
export async function throughProxy({ plane, namespace, onCleanup }) {
  const proxy = await startTcpProxy(Number(new URL(plane.url).port));
  onCleanup(proxy.close);
  const kubeconfig = join(plane.dir, `${namespace}.kubeconfig`);
  const direct = await readFile(plane.kubeconfig, 'utf8');
  await writeFile(kubeconfig, direct.replace(plane.url, `https://127.0.0.1:${proxy.port}`));
  return { proxy, kubeconfig };
}

/** An admission webhook that allows each eviction in a pool's namespace once `review` resolves. */
export async function onEviction(pool, review) {
  const { plane, namespace, onCleanup } = pool;
  const { ca, cert, key } = await loopbackCertificate();
  let isInForce = false;
  const server = await serveOnLoopback(
    createServer({ cert, key }, async (message, response) => {
      const { apiVersion, kind, request } = await json(message);
      if (request.name === 'probe') isInForce = true;
      else await review(request.name);
      response.setHeader('content-type', 'application/json');
      const allowed = request.name !== 'probe';
      response.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, allowed } }));
    }),
  );
  onCleanup(server.close);
  const rule = { apiGroups: [''], apiVersions: ['v1'], resources: ['pods/eviction'] };
  await plane.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: namespace },
    webhooks: [
      {
        name: 'evictions.example.com',
        clientConfig: { url: server.url, caBundle: btoa(ca) },
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
        rules: [{ ...rule, operations: ['CREATE'] }],
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        timeoutSeconds: 30,
      },
    ],
  });
  await until('the webhook to be in force', async () => {
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: 'probe' } };
    const path = `/api/v1/namespaces/${namespace}/pods/probe/eviction`;
    await plane.create(path, eviction).catch(() => undefined);
    return isInForce;
  });
}

/** As AKS's safeguards do, on the Nodes of one pool. */
export async function refuseLabelsAndTaints({ plane, namespace: name }, node) {
  const head = { apiVersion: 'admissionregistration.k8s.io/v1', metadata: { name } };
  const rule = { apiGroups: [''], apiVersions: ['v1'], resources: ['nodes', 'nodes/status'] };
  await plane.apply([
    {
      ...head,
      kind: 'ValidatingAdmissionPolicy',
      spec: {
        matchConstraints: {
          objectSelector: { matchLabels: { pool: name } },
          resourceRules: [{ ...rule, operations: ['UPDATE'] }],
        },
        matchConditions: [
          { name: 'others', expression: "request.userInfo.username != 'kube-controller-manager'" },
        ],
        validations: [
          { expression: 'object.metadata.labels == oldObject.metadata.labels' },
          { expression: 'object.spec.?taints == oldObject.spec.?taints' },
        ],
      },
    },
    {
      ...head,
      kind: 'ValidatingAdmissionPolicyBinding',
      spec: { policyName: name, validationActions: ['Deny'] },
    },
  ]);
  await until('the policy to be in force', () =>
    plane.patch(`${node.path}?dryRun=All`, { metadata: { labels: { a: 'b' } } }).then(
      () => false,
      ({ status }) => status === 422,
    ),
  );
}

/** Node.js flags that set a program's wall clock off. */
export function clockOffBy(offsetMs) {
  const script = `const Real = Date; globalThis.Date = class extends Real {
    constructor(...given) { super(...(given.length > 0 ? given : [Date.now()])); }
    static now() { return Real.now() + ${offsetMs}; }
    static [Symbol.hasInstance](value) { return value instanceof Real; }
  };`;
  return ['--import', `data:text/javascript,${encodeURIComponent(script)}`];
}
