// One seeded schedule: a drain, faults of its programs at any moment, and what must hold all the same.
import { isDeepStrictEqual } from 'node:util';
import { ApiError } from '../../src/kube/api-error.ts';
import { reboot, rebalance, spot, startCluster } from './cluster.ts';

/** So many seeds in a row share one cluster, and its run without faults. */
const seedsPerScenario = 20;
const deadline = 120;
/** For a program to act on a Node as it has last read it. */
const staleSeconds = 11;

/** Xorshift, on a seed that is first spread over all bits. */
function randomOf(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  const next = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (Math.imul(state, 0x2545f491) >>> 0) / 2 ** 32;
  };
  const below = (limit) => Math.floor(next() * limit);
  return { next, below, pick: (items) => items[below(items.length)] };
}

const usual = { start: 2, stop: 1, grace: 10 };
const stateful = { kind: 'StatefulSet' };
/** `mayGoDark`: no drain could keep it up. `budget` covers it alone, unless it says `of`. */
const menu = [
  { name: 'sole', on: ['a'] },
  { name: 'pair', on: ['a', 'a'] },
  { name: 'spread', on: ['a', 'b'] },
  { name: 'wide', on: ['a', 'b', 'spare', 'spare'] },
  { name: 'strict', on: ['a'], budget: { maxUnavailable: 0 } },
  { name: 'floor', on: ['a', 'b'], budget: { minAvailable: 1 } },
  { name: 'db', ...stateful, on: ['a', 'b'] },
  { name: 'quorum', ...stateful, on: ['a', 'a', 'spare'], budget: { maxUnavailable: 1 } },
  { name: 'recreated', on: ['a'], strategy: { type: 'Recreate' }, mayGoDark: true },
  { name: 'dns', on: ['a'], spec: { priority: 2e9 } },
  { name: 'job', kind: 'Job', on: ['a'], runs: 6 },
  { name: 'bare', kind: 'Pod', on: ['a'] },
  { name: 'daemon', kind: 'DaemonSet', on: ['a'] },
];

function scenarioOf(random) {
  const chosen = [...new Set(Array.from({ length: 1 + random.below(3) }, () => random.pick(menu)))];
  const budgets = chosen.flatMap(({ name, budget }) => (budget ? { name, ...budget } : []));
  // A budget over several Deployments counts too few while the only pod of one is detached.
  if (budgets.length === 0 && random.below(3) === 0) {
    const of = chosen.filter(({ kind, mayGoDark }) => !kind && !mayGoDark).map(({ name }) => name);
    budgets.push({ name: 'shared', of, maxUnavailable: 0 });
  }
  return {
    workloads: chosen.map((workload) => ({ ...usual, ...workload })),
    budgets,
    notice: random.pick([spot(deadline), spot(deadline), reboot(deadline), rebalance()]),
    sources: random.pick([['metadata'], ['metadata'], ['queue'], ['metadata', 'queue']]),
    noticed: random.pick([['a'], ['a'], ['a', 'b']]),
    leaderElect: random.below(3) === 0,
    /** Until then a quota allows no second pod. */
    quotaLiftsAt: random.pick([0, 0, 3]),
    /** Until then an evicted pod's disk is attached to the first Node. */
    diskDetachesAt: random.pick([0, 0, 0, 12]),
  };
}

const sign = { key: 'karpenter.sh/disrupted', effect: 'NoSchedule' };
const isSign = ({ key }) => key === sign.key;

/** Each gives for how many seconds it lasts. */
const faults = {
  'the coordinator crashes': (run, seconds) => run.restart(run.leader(), 'crash', seconds / 2),
  'the coordinator is stopped': (run, seconds) => run.restart(run.leader(), 'stop', seconds / 2),
  'the coordinator is frozen': (run, seconds) => (run.leader().freeze(seconds), seconds),
  'the coordinator is cut off': (run, seconds) => (run.leader().cutOff(seconds), seconds),
  'the agent crashes': (run, seconds) => run.restart(run.cluster.agents.a, 'crash', seconds / 2),
  'the agent is cut off': (run, seconds) => (run.cluster.agents.a.cutOff(seconds), seconds),
  'the API server refuses writes': ({ cluster }, seconds) => {
    const [{ admit }, until] = [cluster, cluster.time.seconds + seconds];
    cluster.admit = (request) => {
      if (request.body && request.at < until) throw new ApiError(503, 'etcd has no leader');
      return admit(request);
    };
    return seconds;
  },
  'a watch falls behind': ({ cluster }, seconds) => {
    const plural = ['nodes', 'pods', 'poddisruptionbudgets'][Math.floor(seconds * 1000) % 3];
    cluster.holdWatches(plural, seconds);
    return seconds;
  },
  'a second coordinator starts': (run) => (run.startCoordinator(), 1),
  "another region's coordinator starts": (run) => (run.startStranger(), 1),
  'the coordinator comes back with its clock five minutes off': (run, seconds) => {
    run.skew = Math.floor(seconds * 1000) % 2 ? 300 : -300;
    return run.restart(run.leader(), 'stop', seconds / 2);
  },
  "the Nodes' annotations are full": ({ cluster }, seconds) => {
    const [{ admit }, until] = [cluster, cluster.time.seconds + seconds];
    cluster.admit = (request) => {
      const { plural, name, body, at: second } = request;
      const stored = plural === 'nodes' && name && cluster.node(name).metadata.annotations;
      const grows = ([key, text]) => text?.length > (stored[key]?.length ?? 0);
      if (stored && second < until && Object.entries(body?.metadata.annotations ?? {}).some(grows))
        throw new ApiError(422, 'metadata.annotations: Too long');
      return admit(request);
    };
    return seconds;
  },
  'another tool drains the node': ({ cluster }, seconds) => {
    const others = () => cluster.node('a').spec.taints?.filter((one) => !isSign(one)) ?? [];
    cluster.patchNode('a', { spec: { taints: [...others(), sign] } });
    cluster.time.after(seconds * 1000, () =>
      cluster.patchNode('a', { spec: { taints: others() } }),
    );
    return seconds;
  },
  'a second owner finds the notice': ({ cluster, scenario, hasEnded }) => {
    if (!hasEnded) cluster.notify('a', scenario.notice, 'queue');
    return 1;
  },
};

/** These change what the drain is for, so only the invariants hold after one. */
const endings = {
  'the notice is withdrawn': ({ cluster, scenario }) => {
    for (const name of scenario.noticed)
      for (const source of ['metadata', 'queue']) cluster.notify(name, [], source);
  },
  'a healthy machine takes the name': ({ cluster }) => {
    cluster.removeNode('a');
    cluster.addNode('a');
    cluster.startAgent('a', { waitForTurn: true });
    cluster.controllers.add({ ...usual, ...stateful, name: 'newcomer', on: ['a'] });
  },
};

class Run {
  cluster;
  hasEnded = false;
  /** Of the coordinators that start from now on. */
  skew = 0;
  /** The names of the coordinators of another region. */
  strangers = [];
  /** The seconds at which a Node counted as drained while its disk was attached. */
  drainedEarly = [];
  /** Until when a fault lasts. */
  #calmAt = 0;

  constructor(readonly scenario) {}

  leader() {
    const running = this.cluster.processes.filter(
      ({ name, isAlive, life }) =>
        name.startsWith('coordinator') &&
        !this.strangers.includes(name) &&
        isAlive &&
        !life.signal.aborted,
    );
    return running.find(({ nodes }) => nodes) ?? running[0] ?? this.cluster.coordinator;
  }

  startCoordinator() {
    this.cluster.startCoordinator({ leaderElect: this.scenario.leaderElect, skew: this.skew });
  }

  startStranger() {
    this.strangers.push(this.cluster.startCoordinator({ region: 'south' }).name);
  }

  restart(process, end, seconds) {
    const { cluster } = this;
    process[end]();
    cluster.time.after(seconds * 1000, () => {
      if (process === cluster.agents.a) cluster.startAgent('a', { waitForTurn: true });
      else if (process.name.startsWith('coordinator')) this.startCoordinator();
    });
    return seconds;
  }

  /** A step comes as the server takes its `write`, before the reply, or else at its `second`. */
  async play(steps, latencyOf) {
    const { workloads, budgets, leaderElect, noticed, sources, notice } = this.scenario;
    const nodes = ['spare', 'a', 'b'];
    const given = { nodes, workloads, budgets, agent: false, coordinator: { leaderElect } };
    const cluster = (this.cluster = await startCluster(given));
    this.machines = noticed.map((name) => cluster.node(name).spec.providerID);
    cluster.admit = latencyOf;
    for (const workload of cluster.controllers.workloads.values()) {
      workload.quota = workload.replicas;
      cluster.time.after(this.scenario.quotaLiftsAt * 1000, () => {
        workload.quota = Infinity;
        cluster.controllers.wake();
      });
    }
    const { diskDetachesAt } = this.scenario;
    const attach = (volumesAttached) => cluster.patchNode('a', { status: { volumesAttached } });
    if (diskDetachesAt > 0) {
      attach([{ name: 'csi/disk^data' }]);
      cluster.time.after(diskDetachesAt * 1000, () => attach(null));
    }
    const pending = new Set(steps);
    const take = (step) => {
      if (!pending.delete(step)) return;
      const lasts = faults[step.what]?.(this, step.seconds) ?? 0;
      endings[step.what]?.(this);
      this.hasEnded ||= step.what in endings;
      this.#calmAt = Math.max(this.#calmAt, cluster.time.seconds + lasts);
    };
    let writes = 0;
    cluster.onServed = ({ body, plural }) => {
      if (!body || plural === 'leases') return;
      writes++;
      for (const step of pending) if (step.write === writes) take(step);
    };
    for (const name of noticed) {
      cluster.startAgent(name, { waitForTurn: true });
      for (const source of sources) cluster.notify(name, notice, source);
    }
    for (const step of steps) cluster.time.after(step.second * 1000, () => take(step));

    // It ends once it has been settled at two looks in a row.
    for (let second = 1, looks = 0; second < deadline && looks < 2; second++) {
      await cluster.until(second);
      if (second < diskDetachesAt && this.phases[0] === 'drained') this.drainedEarly.push(second);
      looks = pending.size === 0 && second > this.#calmAt && this.#isSettled() ? looks + 1 : 0;
    }
    this.writes = writes;
    return this;
  }

  get phases() {
    const decisions = this.leader().decisions();
    const phaseOf = (name) =>
      decisions.find(({ observed }) => observed.node.metadata.name === name)?.phase;
    return this.scenario.noticed.map((name) => this.leader().nodes && (phaseOf(name) ?? 'idle'));
  }

  /** What each Node should come to, by what the cloud now says of its machine. */
  get wantedPhases() {
    const { notices } = this.cluster;
    return this.scenario.noticed.map((name) => {
      const machine = this.cluster.node(name).spec.providerID;
      return Object.values(notices).some((all) => all[machine]?.length) ? 'drained' : 'idle';
    });
  }

  #isSettled() {
    const isLeftOver = this.cluster.detached.length + brokenOnNodes(this).length > 0;
    return isDeepStrictEqual(this.phases, this.wantedPhases) && !isLeftOver;
  }
}

function brokenOnNodes({ cluster, scenario, wantedPhases }) {
  return scenario.noticed.flatMap((name, index) => {
    const { metadata, spec } = cluster.node(name);
    const traces = { ...metadata.annotations, ...metadata.labels, ...spec.taints };
    const isRight =
      wantedPhases[index] === 'drained'
        ? spec.unschedulable && cluster.shown(name)?.reason === 'PodsEvicted'
        : !spec.unschedulable && Object.keys(traces).length === 0;
    return isRight
      ? []
      : `Node ${name} should be ${wantedPhases[index]}, and is ${JSON.stringify({ spec, traces })}`;
  });
}

function brokenInvariants(run) {
  const { cluster, scenario, machines, phases, wantedPhases } = run;
  const { evictions, detached, pastBudget, controllers, logs } = cluster;
  const clearedAt = (machine) =>
    cluster.api.changes.findLast(
      ({ object: { spec, metadata } }) =>
        spec?.providerID === machine &&
        Object.keys(metadata.annotations).some((key) => key.startsWith('notices.')),
    );
  const isHealthy = ({ machine, at: second }) => {
    if (!machines.includes(machine)) return machine !== undefined;
    const noticed = clearedAt(machine);
    const next = cluster.api.changes.find(
      (change, index) =>
        change.object.spec?.providerID === machine &&
        index >= Number(noticed?.object.metadata.resourceVersion),
    );
    return second > next?.at + staleSeconds;
  };
  // An agent that stands in knows no workloads, and a machine that vanishes leaves no time.
  const hadTime =
    !evictions.some(({ by }) => by.startsWith('agent')) && !controllers.workloads.has('newcomer');
  const isDark = ({ name, mayGoDark }) => !mayGoDark && name in cluster.dark;
  const versions = cluster.api.changes.filter(
    ({ object }) => object.spec?.providerID === machines[0],
  );
  const isLiftedUnderSign = ({ object: { spec } }, index) =>
    spec.taints?.some(isSign) &&
    !spec.unschedulable &&
    versions[index - 1]?.object.spec.unschedulable;
  const names = (items) => items.map((item) => item.pod ?? item.name ?? item.message ?? item);
  const found = {
    'evicted on a healthy node': evictions.filter(isHealthy),
    'evicted past a budget': pastBudget,
    'left detached': detached,
    'drained with a disk attached, at second': run.drainedEarly,
    "uncordoned under another tool's sign, at second": versions
      .filter(isLiftedUnderSign)
      .map(({ at }) => at),
    "written by another region's coordinator": cluster.requests.filter(
      ({ body, by }) => body && run.strangers.includes(by),
    ),
    'dark with time and room': hadTime ? scenario.workloads.filter(isDark) : [],
    'killed before it had stopped': controllers.killed,
    'a decision threw': logs.filter(({ message }) =>
      message.startsWith("A drain's decision failed"),
    ),
    'in the wrong phase': isDeepStrictEqual(phases, wantedPhases) ? [] : phases.map(String),
  };
  return [
    ...Object.entries(found).flatMap(([what, items]) =>
      items.length > 0 ? `${what}: ${names(items).join(', ')}` : [],
    ),
    ...brokenOnNodes(run),
  ];
}

const evictedBy = ({ cluster }) => [...new Set(cluster.evicted)].sort();
let calm;

/** Gives what was broken, in words, and the cluster. The same seed gives the same run. */
export async function playSchedule(seed) {
  const number = Math.floor(seed / seedsPerScenario);
  const random = randomOf(seed);
  const usualRandom = Math.random;
  try {
    if (calm?.number !== number) {
      const shared = randomOf(-2 - number);
      Math.random = shared.next;
      calm = { number, run: await new Run(scenarioOf(shared)).play([], () => 5) };
    }
    const { scenario, writes, cluster } = calm.run;
    const stepOf = (kinds) => ({
      what: random.pick(Object.keys(kinds)),
      write: random.below(4) > 0 ? 1 + random.below(writes) : undefined,
      second: random.next() * cluster.time.seconds,
      seconds: 20 * random.next() ** 2,
    });
    const steps = Array.from({ length: 1 + random.below(2) }, () => stepOf(faults));
    if (random.below(3) === 0) steps.push(stepOf(endings));
    const slowestMs = random.pick([5, 30, 200]);
    // Back-offs have jitter.
    Math.random = random.next;
    const run = await new Run(scenario).play(steps, () => 1 + random.below(slowestMs));

    const [without, within] = [evictedBy(calm.run), evictedBy(run)];
    const isSame = run.hasEnded || isDeepStrictEqual(without, within);
    const broken = [
      ...brokenInvariants(calm.run).map((what) => `with no fault, ${what}`),
      ...brokenInvariants(run),
      ...(isSame ? [] : [`evicted ${within.join(', ')}; with no fault ${without.join(', ')}`]),
    ];
    const story = JSON.stringify({ scenario, steps, slowestMs });
    return { broken: broken.map((what) => `Seed ${seed}: ${what}`), story, cluster: run.cluster };
  } finally {
    Math.random = usualRandom;
  }
}
