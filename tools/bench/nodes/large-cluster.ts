// Nodes and pods of the size that EKS gives them, with no controller behind them.
import { createHash, randomUUID } from 'node:crypto';
import { createBudget, serviceManifests } from '@bellwether/testkit';
import type { Pool } from '../../agents/pool.ts';
import { inParallel } from '../site.ts';

export const PODS_PER_NODE = 30;
const IMAGES_PER_NODE = 30;
const NAMESPACES = 50;
const HASH = '7c5ddbdf54';

export type Machine = ReturnType<Pool['addMachine']>;

const digest = (text: string) => createHash('sha256').update(text).digest('hex');
const range = (count: number) => Array.from({ length: count }, (_, index) => index);

function nodeObject({ name, id, providerID }: Machine, region: string, index: number) {
  const [now, zone] = [new Date(), `${region}a`];
  const address = `10.${(index >> 16) % 256}.${(index >> 8) % 256}.${index % 256}`;
  const room = { cpu: '16', memory: '64Gi', pods: '110', 'ephemeral-storage': '80Gi' };
  const labels = {
    'beta.kubernetes.io/arch': 'amd64',
    'beta.kubernetes.io/instance-type': 'm6i.4xlarge',
    'beta.kubernetes.io/os': 'linux',
    'eks.amazonaws.com/capacityType': 'SPOT',
    'eks.amazonaws.com/nodegroup': 'workers',
    'eks.amazonaws.com/nodegroup-image': 'ami-0123456789abcdef0',
    'failure-domain.beta.kubernetes.io/region': region,
    'failure-domain.beta.kubernetes.io/zone': zone,
    'k8s.io/cloud-provider-aws': digest(region).slice(0, 32),
    'kubernetes.io/arch': 'amd64',
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'node.kubernetes.io/instance-type': 'm6i.4xlarge',
    'topology.ebs.csi.aws.com/zone': zone,
    'topology.kubernetes.io/region': region,
    'topology.kubernetes.io/zone': zone,
  };
  const annotations = {
    'alpha.kubernetes.io/provided-node-ip': address,
    'csi.volume.kubernetes.io/nodeid': JSON.stringify({ 'ebs.csi.aws.com': id }),
    'node.alpha.kubernetes.io/ttl': '300',
    'volumes.kubernetes.io/controller-managed-attach-detach': 'true',
  };
  const conditions = ['MemoryPressure', 'DiskPressure', 'PIDPressure', 'Ready'].map((type) => ({
    type,
    status: type === 'Ready' ? 'True' : 'False',
    reason: type === 'Ready' ? 'KubeletReady' : `KubeletHasNo${type}`,
    message: `kubelet is posting its status for ${type}`,
    lastHeartbeatTime: now,
    lastTransitionTime: now,
  }));
  const images = range(IMAGES_PER_NODE).map((image) => {
    const repository = `registry.example.com/team-${image}/service-${image}`;
    const names = [`${repository}@sha256:${digest(repository)}`, `${repository}:v1.${image}.0`];
    return { names, sizeBytes: 100_000_000 + image };
  });
  const nodeInfo = {
    machineID: digest(name).slice(0, 32),
    systemUUID: randomUUID(),
    bootID: randomUUID(),
    kernelVersion: '6.12.40-64.114.amzn2023.x86_64',
    osImage: 'Amazon Linux 2023',
    containerRuntimeVersion: 'containerd://2.1.4',
    kubeletVersion: 'v1.34.1',
    operatingSystem: 'linux',
    architecture: 'amd64',
  };
  const addresses = [
    { type: 'InternalIP', address },
    { type: 'InternalDNS', address: `${name}.${region}.compute.internal` },
    { type: 'Hostname', address: name },
  ];
  return {
    metadata: { name, labels, annotations },
    spec: { providerID },
    status: { capacity: room, allocatable: room, conditions, addresses, nodeInfo, images },
  };
}

export async function addNodes(pool: Pool, count: number): Promise<Machine[]> {
  const machines = range(count).map((index) => pool.addMachine(String(index)));
  await inParallel(count, async (index) => {
    const node = nodeObject(machines[index] as Machine, pool.region, index);
    await pool.plane.create('/api/v1/nodes?fieldManager=kubelet', node);
  });
  return machines;
}

const containerOf = (app: string) => ({
  name: 'main',
  image: `registry.example.com/${app}@sha256:${digest(app)}`,
  env: range(10).map((index) => ({ name: `SETTING_${index}`, value: digest(app).slice(0, 24) })),
  ports: [{ name: 'http', containerPort: 8080 }],
  readinessProbe: { httpGet: { path: '/ready', port: 'http' } },
  resources: { requests: { cpu: '100m', memory: '256Mi' } },
});

/**
 * Fills the nodes with the ready pods of that many Deployments, in turn. Each has a Service and a
 * budget, and both it and its budget can spare every pod. Gives the paths of each one's pods.
 */
export async function addWorkloads({ plane }: Pool, nodes: readonly Machine[], count: number) {
  const pods = nodes.length * PODS_PER_NODE;
  const workloads = range(count).map((index) => ({
    name: `service-${index}`,
    namespace: `team-${index % NAMESPACES}`,
    owner: randomUUID(),
    pods: [] as string[],
  }));
  for (const name of new Set(workloads.map(({ namespace }) => namespace))) {
    await plane.createNamespace(name);
  }
  const workloadAt = (index: number) => workloads[index % count] as (typeof workloads)[number];
  const replicas = Math.ceil(pods / count);

  await inParallel(count, async (index) => {
    const { name, namespace } = workloadAt(index);
    const spec = { strategy: { rollingUpdate: { maxUnavailable: '100%' } } };
    const pod = { containers: [containerOf(name)] };
    await plane.apply(serviceManifests({ namespace, name, replicas, spec, pod }));
    await (await createBudget(plane, { namespace, app: name })).allow(replicas);
  });
  await inParallel(pods, async (index) => {
    const { name: app, namespace, owner: uid, pods: paths } = workloadAt(index);
    const [collection, name] = [`/api/v1/namespaces/${namespace}/pods`, `${app}-${HASH}-${index}`];
    const replicaSet = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${app}-${HASH}`, uid };
    await plane.create(collection, {
      metadata: {
        name,
        labels: { app, 'pod-template-hash': HASH },
        ownerReferences: [{ ...replicaSet, controller: true }],
      },
      spec: {
        nodeName: nodes[Math.floor(index / PODS_PER_NODE)]?.name,
        containers: [containerOf(app)],
      },
    });
    const now = new Date();
    const conditions = ['PodScheduled', 'Initialized', 'ContainersReady', 'Ready'].map((type) => ({
      type,
      status: 'True',
      lastTransitionTime: now,
    }));
    const status = { phase: 'Running', startTime: now, conditions };
    await plane.patch(`${collection}/${name}/status`, { status });
    paths.push(`${collection}/${name}`);
  });
  return workloads.map(({ pods: paths }) => paths);
}
