// Deployments of one pod, with the parts that their ReplicaSet, a scheduler and a kubelet would play.
import { keepWatching, type ControlPlane, type KubeObject } from '@bellwether/testkit';
import type { Yard } from './machines.ts';

export const START_MS = 1000;
const GRACE_SECONDS = 5;
/** Where replacements run. */
const SPARE_NODE = 'spare';

const isDetached = (pod: KubeObject | undefined) =>
  pod?.metadata.annotations?.['bellwether.dev/detached'] !== undefined;
const isStopping = (pod: KubeObject | undefined) => !!pod && 'deletionTimestamp' in pod.metadata;

export class Services {
  readonly #pods = new Map<string, KubeObject>();
  /** The pods that have no replacement. */
  readonly #needed = new Set<string>();
  #count = 0;

  private constructor(
    private readonly yard: Yard,
    readonly namespace: string,
  ) {}

  static async start(yard: Yard, violation: (what: string) => void): Promise<Services> {
    const { plane } = yard;
    const services = new Services(yard, await plane.createNamespace());
    await plane.createNode(SPARE_NODE);
    const stop = await keepWatching(plane, services.#podsPath, ({ type, object }) => {
      if (type !== 'ADDED' && type !== 'MODIFIED') return;
      const { name } = object.metadata;
      services.#pods.set(name, object);
      const isDark = services.#needed.has(name) && isStopping(object);
      if (isDark) violation(`pod ${name} was evicted with no replacement`);
    });
    yard.onCleanup(stop);
    return services;
  }

  get #podsPath(): string {
    return `/api/v1/namespaces/${this.namespace}/pods`;
  }

  /** Every drain of the soak has time and room, so its pod may stop only once another is ready. */
  async place(nodeName: string) {
    const { plane, patience } = this.yard;
    const app = `service-${++this.#count}`;
    const deployments = `/apis/apps/v1/namespaces/${this.namespace}/deployments`;
    const template = { metadata: { labels: { app } }, spec: podSpec() };
    const spec = { replicas: 1, selector: { matchLabels: { app } }, template };
    await patience.write(() => plane.create(deployments, { metadata: { name: app }, spec }));

    const names: string[] = [];
    const addPod = async (on: string) => {
      const name = `${app}-${names.length}`;
      names.push(name);
      this.#needed.add(name);
      await this.#createPod(plane, { app, name, nodeName: on });
      return name;
    };
    const first = await addPod(nodeName);
    const removePod = async (name: string) => {
      this.#needed.delete(name);
      await patience.write(() =>
        plane.delete(`${this.#podsPath}/${name}`, { gracePeriodSeconds: 0 }),
      );
      this.#pods.delete(name);
    };
    const pod = () => this.#pods.get(first);
    return {
      addPod,
      detached: () => patience.until(() => isDetached(pod())),
      attached: () => patience.until(() => !isDetached(pod())),
      stopping: () => patience.until(() => isStopping(pod())),
      replace: async () => {
        this.#needed.delete(first);
        await addPod(SPARE_NODE);
      },
      finish: () => removePod(first),
      async remove() {
        for (const name of names) await removePod(name);
        await patience.write(() => plane.delete(`${deployments}/${app}`));
      },
    };
  }

  async #createPod(plane: ControlPlane, pod: { app: string; name: string; nodeName: string }) {
    const { app, name, nodeName } = pod;
    const owner = { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: `${app}-abc`, uid: app };
    const metadata = {
      name,
      labels: { app, 'pod-template-hash': 'abc' },
      ownerReferences: [{ ...owner, controller: true }],
    };
    const status = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
    const { patience } = this.yard;
    await patience.write(() =>
      plane.create(this.#podsPath, { metadata, spec: { ...podSpec(), nodeName } }),
    );
    await patience.write(() => plane.patch(`${this.#podsPath}/${name}/status`, { status }));
  }
}

const podSpec = () => ({
  terminationGracePeriodSeconds: GRACE_SECONDS,
  containers: [{ name: 'main', image: 'example.invalid/app' }],
});
