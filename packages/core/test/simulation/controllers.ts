// Kubernetes' own controllers, scheduler and kubelets. Durations that a test gives are in seconds.
import { isFinished, isServing, selects, stamp } from './api-server.ts';

const hash = 'pod-template-hash';
/** How long the controllers take to see a change. */
const lagMs = 50;
const noRoom = '0/2 nodes are available: 2 Insufficient cpu.';

const controllerOf = ({ metadata }) => metadata.ownerReferences.find((one) => one.controller);
const isActive = (pod) => !pod.metadata.deletionTimestamp && !isFinished(pod);

export class Controllers {
  /** By name. */
  readonly workloads = new Map();
  /** The Nodes whose machine is off. */
  readonly off = new Set();
  /** The pods that were killed before they had stopped. */
  readonly killed = [];
  hasRoom = true;
  readonly #timers = new Map();
  #isDue = false;

  constructor(
    private readonly api,
    private readonly time,
  ) {
    api.listeners.add(({ plural, type, object }) => {
      if (plural === 'pods') this.#runPod(type, object);
      if (plural !== 'leases') this.wake();
    });
  }

  wake() {
    if (this.#isDue) return;
    this.#isDue = true;
    this.time.after(lagMs, () => {
      this.#isDue = false;
      const pods = this.api.list('pods');
      for (const workload of this.workloads.values()) {
        const isOwn = ({ metadata }) => metadata.labels.app === workload.name;
        this.#scale(workload, pods.filter(isOwn));
      }
      for (const pod of this.api.list('pods')) if (!pod.spec.nodeName) this.#schedule(pod);
      this.countBudgets();
    });
  }

  countBudgets() {
    for (const budget of this.api.list('poddisruptionbudgets')) this.#count(budget);
  }

  /** `on` names a node for each of its pods, which have been ready for an hour. */
  add({ name, kind = 'Deployment', namespace = 'shop', on, strategy, ...traits }) {
    const usual = { start: 5, stop: 2, grace: 30, quota: Infinity, replicas: on.length, made: 0 };
    const ownerName = kind === 'Deployment' ? `${name}-abc` : name;
    const ownerKind = kind === 'Deployment' ? 'ReplicaSet' : kind;
    const owner = { kind: ownerKind, name: ownerName, uid: `uid-${ownerName}`, controller: true };
    const workload = { ...usual, ...traits, name, kind, namespace, owner };
    this.workloads.set(name, workload);
    if (kind === 'Deployment') {
      const spec = {
        replicas: workload.replicas,
        selector: { matchLabels: { app: name } },
        strategy,
      };
      this.api.create('deployments', { metadata: { namespace, name }, spec });
    }
    if (kind === 'StatefulSet') {
      const spec = { replicas: workload.replicas };
      this.api.create('statefulsets', { metadata: { namespace, name }, spec });
    }
    for (const nodeName of on) this.#makePod(workload, { nodeName, isOld: true });
  }

  resize(name, replicas) {
    const { kind, namespace } = Object.assign(this.workloads.get(name), { replicas });
    this.api.patch(`${kind.toLowerCase()}s`, { namespace, name }, { spec: { replicas } });
  }

  addBudget({ name, namespace = 'shop', of = [name], ...limits }) {
    const selector = { matchExpressions: [{ key: 'app', operator: 'In', values: of }] };
    const budget = { metadata: { namespace, name }, spec: { selector, ...limits } };
    this.#count(this.api.create('poddisruptionbudgets', budget));
  }

  #makePod(workload, { nodeName = workload.nodeName, isOld = false, index = workload.made++ }) {
    const { name, kind, namespace, owner, labels, annotations = {}, claim, grace } = workload;
    const since = stamp(this.time.now - (isOld ? 3_600_000 : 0));
    const conditions = [
      { type: 'Ready', status: isOld ? 'True' : 'False', lastTransitionTime: since },
    ];
    this.api.create('pods', {
      metadata: {
        ...{ namespace, name: `${name}-${index}`, annotations, creationTimestamp: since },
        labels: { app: name, ...(kind === 'Deployment' && { [hash]: 'abc' }), ...labels },
        ownerReferences: kind === 'Pod' ? [] : [owner],
      },
      spec: {
        nodeName,
        terminationGracePeriodSeconds: grace,
        restartPolicy: workload.runs ? 'Never' : 'Always',
        volumes: claim ? [{ name: 'data', persistentVolumeClaim: { claimName: claim } }] : [],
        ...workload.spec,
      },
      status: { phase: isOld ? 'Running' : 'Pending', conditions },
    });
  }

  #scale(workload, pods) {
    const { kind, replicas, quota } = workload;
    if (kind === 'StatefulSet') {
      for (let index = 0; index < replicas; index++) {
        const isThere = pods.some(({ metadata }) => metadata.name === `${workload.name}-${index}`);
        if (!isThere && pods.length < quota) this.#makePod(workload, { index });
      }
      const isSurplus = ({ metadata }) => Number(metadata.name.split('-').at(-1)) >= replicas;
      for (const pod of pods.filter(isSurplus)) this.api.deletePod(pod.metadata);
    }
    if (kind !== 'Deployment' && kind !== 'Job') return;
    const own = pods.filter((pod) => controllerOf(pod) && !pod.metadata.deletionTimestamp);
    const lacking = Math.min(replicas - own.length, quota - pods.length);
    for (let made = 0; made < lacking; made++) this.#makePod(workload, {});
    // A ReplicaSet keeps the pods that are ready, and of those the oldest.
    const ranked = own.toSorted((a, b) => Number(isServing(b)) - Number(isServing(a)));
    for (const pod of ranked.slice(replicas)) this.api.deletePod(pod.metadata);
  }

  #schedule({ metadata, spec }) {
    const isOpen = (node) =>
      !this.off.has(node.metadata.name) && (!node.spec.unschedulable || spec.tolerations);
    const open = this.hasRoom ? this.api.list('nodes').filter(isOpen) : [];
    const nodeName = (open.find((node) => !node.spec.taints?.length) ?? open[0])?.metadata.name;
    const scheduled = nodeName ? { status: 'True' } : { status: 'False', message: noRoom };
    const status = { conditions: [{ type: 'PodScheduled', ...scheduled }] };
    this.api.patch('pods', metadata, { spec: { nodeName }, status });
  }

  /** It learns a workload's size only from a pod that its controller owns. */
  #count(budget) {
    const { minAvailable, maxUnavailable } = budget.spec;
    const pods = this.api.list('pods').filter((pod) => selects(budget, pod));
    const apps = new Set(pods.filter(controllerOf).map(({ metadata }) => metadata.labels.app));
    const scale = [...apps].reduce((sum, app) => sum + this.workloads.get(app).replicas, 0);
    const expectedPods = minAvailable === undefined ? scale : pods.length;
    const desiredHealthy = minAvailable ?? Math.max(0, scale - maxUnavailable);
    const currentHealthy = pods.filter(isServing).length;
    const disruptionsAllowed = expectedPods > 0 ? Math.max(0, currentHealthy - desiredHealthy) : 0;
    const status = { expectedPods, desiredHealthy, currentHealthy, disruptionsAllowed };
    this.api.patch('poddisruptionbudgets', budget.metadata, { status });
  }

  #runPod(type, pod) {
    const { metadata, spec, status } = pod;
    const { start, stop, runs } = this.workloads.get(metadata.labels.app);
    const state = type === 'DELETED' ? 'gone' : (metadata.deletionTimestamp ?? status.phase);
    const last = this.#timers.get(metadata.uid);
    if (!spec.nodeName || last?.state === state) return;
    last?.cancel?.();
    const timer = { state, stopsAt: last?.stopsAt };
    this.#timers.set(metadata.uid, timer);
    const later = (delayMs, action) => {
      timer.cancel = this.time.after(delayMs, () => this.off.has(spec.nodeName) || action());
    };
    if (state === 'Pending') later(start * 1000, () => this.setReady(pod, 'True', 'Running'));
    if (state === 'Running' && runs)
      later(runs * 1000, () => this.setReady(pod, 'False', 'Succeeded'));
    if (state !== metadata.deletionTimestamp) return;
    timer.stopsAt ??= this.time.now + stop * 1000;
    const endsAt = Math.min(timer.stopsAt, Date.parse(state));
    later(endsAt - this.time.now, () => {
      if (endsAt < timer.stopsAt) this.killed.push(metadata.name);
      this.api.remove('pods', metadata);
    });
  }

  setReady({ metadata }, status, phase) {
    const conditions = [{ type: 'Ready', status, lastTransitionTime: stamp(this.time.now) }];
    this.api.patch('pods', metadata, { status: { phase, conditions } });
  }

  switchOff(name) {
    this.off.add(name);
    const conditions = [{ type: 'Ready', status: 'Unknown' }];
    this.api.patch('nodes', { name }, { status: { conditions } });
    for (const pod of this.api.list('pods')) {
      if (pod.spec.nodeName === name && isActive(pod)) this.setReady(pod, 'False');
    }
  }
}
