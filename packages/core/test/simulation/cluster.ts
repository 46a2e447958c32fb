// A cluster in memory and in virtual time. Times that a test gives or reads are seconds from its start.
import { ApiError } from '../../src/kube/api-error.ts';
import { nodeSchema } from '../../src/nodes/model/node.ts';
import { requestPatch } from '../../src/nodes/model/requests.ts';
import { ApiServer, conditionOf, isServing, matches, selects } from './api-server.ts';
import { Controllers } from './controllers.ts';
import { startAgent, startCoordinator } from './programs.ts';
import { epoch, VirtualTime } from './virtual-time.ts';

export const at = (seconds) => epoch + seconds * 1000;

const noticeOf = (kind, id) => (deadline, more) => ({
  ...{ kind, id, type: id, description: `A ${id} is coming.` },
  ...{ deadline: deadline === undefined ? undefined : at(deadline), ...more },
});
export const spot = noticeOf('termination', 'spot');
export const reboot = noticeOf('maintenance', 'reboot');
export const rebalance = noticeOf('rebalance', 'rebalance');

/**
 * Starts a cluster whose programs have settled by time 0. `agent` are the flags of the agents, which
 * run on all nodes but `spare`, and `coordinator` its own; with false there is none.
 */
export async function startCluster(given = {}) {
  const { nodes = ['a', 'b'], workloads = [], budgets = [], agent = {}, coordinator = {} } = given;
  const cluster = new Cluster();
  for (const node of nodes) cluster.addNode(node);
  for (const workload of workloads) cluster.controllers.add(workload);
  for (const budget of budgets) cluster.controllers.addBudget(budget);
  if (coordinator) cluster.coordinator = cluster.startCoordinator(coordinator);
  for (const { metadata } of agent ? cluster.api.list('nodes') : []) {
    if (metadata.name === given.spare) continue;
    cluster.startAgent(metadata.name, { waitForTurn: coordinator !== false, ...agent });
  }
  await cluster.until(0);
  return cluster;
}

export class Cluster {
  readonly time = new VirtualTime(at(-1));
  readonly api = new ApiServer(this.time);
  readonly controllers = new Controllers(this.api, this.time);
  /** By source, and then by machine. */
  readonly notices = { metadata: {}, queue: {} };
  /** By node. */
  readonly agents = {};
  readonly processes = [];
  readonly requests = [];
  /** The evictions and deletions that were accepted. */
  readonly evictions = [];
  /** Those that left a budget with fewer ready pods than its owner asked for. */
  readonly pastBudget = [];
  readonly acknowledged = [];
  readonly events = [];
  readonly logs = [];
  latencyMs = 5;
  readonly #watchesHeldUntil = {};
  /** Sees each request first. It may throw a refusal, or give how many milliseconds it takes. */
  admit = () => undefined;
  /** Sees each request that has been served, before its reply. */
  onServed = () => undefined;

  until(seconds) {
    return this.time.runUntil(at(seconds));
  }

  addNode(given) {
    const { name, labels = {}, region = 'north' } = given.name ? given : { name: given };
    this.controllers.off.delete(name);
    this.api.create('nodes', {
      metadata: { name, labels, annotations: {}, managedFields: [{ manager: 'kubelet' }] },
      spec: { providerID: `cloud://${region}/${this.api.changes.length}` },
      status: { conditions: [{ type: 'Ready', status: 'True' }] },
    });
  }

  switchOff(name) {
    this.agents[name]?.crash();
    this.controllers.switchOff(name);
  }

  /** As the cloud's controller manager and the collector of pods do for a machine that is gone. */
  removeNode(name) {
    this.agents[name]?.crash();
    this.api.remove('nodes', { name });
    for (const { metadata } of this.podsOn(name)) this.api.remove('pods', metadata);
    // A budget that has not heard of it yet would allow too much, whoever evicts.
    this.controllers.countBudgets();
  }

  startAgent(name, flags) {
    this.processes.push((this.agents[name] = startAgent(this, name, flags)));
  }

  startCoordinator(flags = {}) {
    const count = this.processes.filter(({ name }) => name.startsWith('coordinator')).length;
    this.processes.push(startCoordinator(this, `coordinator ${count + 1}`, flags));
    return this.processes.at(-1);
  }

  /** Sets what a machine's metadata service says, or the queue that the coordinator reads. */
  notify(name, notices, source = 'metadata') {
    this.notices[source][this.node(name).spec.providerID] = [notices].flat();
    for (const process of source === 'queue' ? this.processes : [this.agents[name]])
      process?.poll?.();
  }

  /** A drill or a request, as the command line puts it. */
  ask(name, notice) {
    this.patchNode(name, requestPatch(nodeSchema.parse(this.node(name)), notice));
  }

  patchNode(name, patch, manager) {
    this.api.patch('nodes', { name }, patch, manager);
  }

  uncordon(name) {
    this.patchNode(name, { spec: { unschedulable: null } });
  }

  /** Every watch of the resource hears of its changes only after this long. */
  holdWatches(plural, seconds) {
    const until = this.time.now + seconds * 1000;
    this.#watchesHeldUntil[plural] = Math.max(until, this.#watchesHeldUntil[plural] ?? 0);
  }

  watchLagMs(plural) {
    return 5 + Math.max(0, (this.#watchesHeldUntil[plural] ?? 0) - this.time.now);
  }

  setRoom(hasRoom) {
    this.controllers.hasRoom = hasRoom;
    this.controllers.wake();
  }

  node(name) {
    return this.api.get('nodes', { name });
  }

  podsOn(name) {
    return this.api.list('pods').filter(({ spec }) => spec.nodeName === name);
  }

  /** What the Node says of its drain. */
  shown(name = 'a') {
    return conditionOf(this.node(name), 'DrainInProgress');
  }

  get cordoned() {
    return this.api
      .list('nodes')
      .flatMap(({ metadata, spec }) => (spec.unschedulable ? metadata.name : []));
  }

  get detached() {
    const isDetached = ({ metadata }) => 'bellwether.dev/detached' in metadata.annotations;
    return this.api.list('pods').flatMap((pod) => (isDetached(pod) ? pod.metadata.name : []));
  }

  get evicted() {
    return this.evictions.map(({ pod }) => pod);
  }

  /** In whole seconds, by pod. */
  get evictedAt() {
    return Object.fromEntries(
      this.evictions.toReversed().map((one) => [one.pod, Math.floor(one.at)]),
    );
  }

  /** The Events on a Node that have one of these reasons. */
  told(reasons, name = 'a') {
    return this.events.filter(({ on, reason }) => on === name && reasons.includes(reason));
  }

  verdicts(name) {
    return this.told(['Drained', 'DrainCausedDowntime', 'DrainIncomplete'], name);
  }

  /** When a Node first met the test, in whole seconds. */
  when(name, test) {
    const isIt = ({ plural, object }) =>
      plural === 'nodes' && object.metadata.name === name && test(object);
    const change = this.api.changes.find(isIt);
    return change && Math.floor(change.at);
  }

  /** By workload, for how many seconds it has had no ready pod, as a Service would see it. */
  get dark() {
    const dark = {};
    for (const { name, kind } of this.controllers.workloads.values()) {
      if (kind !== 'Deployment' && kind !== 'StatefulSet') continue;
      const serving = new Set();
      let since;
      const end = (now) => {
        if (now > since) dark[name] = (dark[name] ?? 0) + now - since;
        since = undefined;
      };
      for (const { plural, type, object, at: now } of this.api.changes) {
        if (plural !== 'pods' || object.metadata.labels.app !== name) continue;
        if (type !== 'DELETED' && isServing(object)) serving.add(object.metadata.uid);
        else serving.delete(object.metadata.uid);
        if (serving.size > 0) end(now);
        else since ??= now;
      }
      end(this.time.seconds);
    }
    return dark;
  }

  receive(request, answer) {
    request.at = this.time.seconds;
    this.requests.push(request);
    const [refusal, delayMs = this.latencyMs] = attempt(() => this.admit(request));
    if (delayMs === Infinity) return;
    this.time.after(delayMs, () => {
      const [error, reply] = refusal ? [refusal] : attempt(() => this.#serve(request));
      request.answeredAt = this.time.seconds;
      this.onServed(request);
      answer(error, reply);
    });
  }

  #serve(request) {
    const { api } = this;
    const { verb, plural, body, by } = request;
    if (verb === 'get') return api.get(plural, request);
    if (verb === 'create') return api.create(plural, body);
    if (verb === 'patch') return api.patch(plural, request, body, 'bellwether');
    if (verb === 'list') {
      const items = api.list(plural).filter((object) => matches(object, request));
      return { metadata: { resourceVersion: String(api.changes.length) }, items };
    }
    const pod = api.get(plural, request);
    const reply = verb === 'evict' ? api.evict(request, body) : api.deletePod(request, body);
    const { uid, name, deletionGracePeriodSeconds: grace } = reply.metadata;
    const { providerID: machine } = api.find('nodes', { name: pod.spec.nodeName })?.spec ?? {};
    this.evictions.push({ verb, pod: name, uid, machine, grace, by, at: this.time.seconds });
    if (isServing(pod) && !api.budgetsOf(pod).every((budget) => this.#isKept(budget))) {
      this.pastBudget.push(name);
    }
    return reply;
  }

  /** By what its workloads are meant to have, whatever its controller counts. */
  #isKept(budget) {
    const { selector, minAvailable, maxUnavailable } = budget.spec;
    const apps = selector.matchExpressions[0].values.map((app) =>
      this.controllers.workloads.get(app),
    );
    const replicas = apps.reduce((sum, app) => sum + app.replicas, 0);
    const ready = this.api.list('pods').filter((pod) => selects(budget, pod) && isServing(pod));
    return ready.length >= (minAvailable ?? replicas - maxUnavailable);
  }
}

function attempt(action) {
  try {
    return [undefined, action()];
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return [error];
  }
}
