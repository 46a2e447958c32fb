// The coordinator's AWS side on a fake clock: the simulator's groups and hooks, with no wire and no cluster.
import { Metrics, Poller } from '@bellwether/core/internal';
import { childController, systemClock } from '@bellwether/core/provider';
import { onTestFinished, vi } from 'vitest';
import { resourceId } from '../../simulator/cloud.ts';
import { beginTransition, isWarm, lifecycleStateOf } from '../../simulator/services/lifecycle.ts';
import { Queue } from '../../simulator/services/sqs.ts';
import { GroupHooks } from '../../src/coordinator/hooks/group-hooks.ts';
import { HookReconciler } from '../../src/coordinator/hooks/reconciler.ts';
import { sourcesFor, watchAws } from '../../src/coordinator/watch.ts';
import { RefusedError } from '../../src/failures.ts';

const roundTripMs = 20;

export const seconds = (count) => vi.advanceTimersByTimeAsync(count * 1000);

/** What a source posts is on the Node at once, while the API server is there. */
function standInCluster(nodes, poller, context) {
  const listeners = [];
  const machine = (id) => {
    const node = nodes.get(id);
    return node && { id, ...node, notices: Object.values(node.bySource).flat() };
  };
  const cluster = {
    isAway: false,
    machine,
    machines: () => [...nodes.keys()].map(machine),
    hasUnmatchedNodes: () => [...nodes.values()].some(({ isUnmatched }) => isUnmatched),
    onChange: (listener) => listeners.push(listener),
    tell(id, hasRegistered = false) {
      for (const listener of listeners) listener(id, hasRegistered);
    },
    post({ name }, id, notices) {
      const node = nodes.get(id);
      if (!node || cluster.isAway) return;
      node.bySource[name] = notices.map((notice) => ({ ...notice, source: name }));
    },
    poll: (polled, onAnswer) => poller.run(polled, onAnswer, context),
    report: (id, { reason }, message) => nodes.get(id).events.push(`${reason}: ${message}`),
    mayWrite: () => true,
  };
  return cluster;
}

/** Every call is recorded, and fails while `failing` has its name. */
function standInAws({ groups, instances, queue }) {
  const [calls, failing] = [[], new Set()];
  const members = () =>
    [...groups].flatMap(([group, { instances: all }]) =>
      all.map((member) => ({ id: member.id, group, state: lifecycleStateOf(member), member })),
    );
  const shown = (keep) =>
    members()
      .filter(keep)
      .map(({ id, group, state }) => ({ id, group, state }));
  const actionOf = ({ id, hook }) => {
    const { member, state } = members().find((one) => one.id === id);
    const action = member.actions.find((one) => one.hook.name === hook.name && !one.result);
    if (action && state.endsWith(':Wait')) return action;
    const cause = new RefusedError({ action: 'autoscaling', status: 400, code: 'ValidationError' });
    throw new Error('No active Lifecycle Action found', { cause });
  };
  const answers = {
    members: (ids) => shown(({ id }) => ids.includes(id)),
    membersOf: (names) => shown(({ group, member }) => names.includes(group) && !isWarm(member)),
    hooksOf: (group) =>
      groups.get(group).hooks.map(({ name, transition, heartbeatTimeout = 3600 }) => ({
        name,
        transition: transition === 'LAUNCHING' ? 'launch' : 'termination',
        heartbeatTimeoutMs: heartbeatTimeout * 1000,
        globalTimeoutMs: heartbeatTimeout * 100_000,
      })),
    heartbeat: (hold) => void actionOf(hold).heartbeats.push(Date.now()),
    complete: (hold) => void (actionOf(hold).result = 'CONTINUE'),
    instances: (ids) => new Map([...instances].filter(([id]) => ids.includes(id))),
    inStates: (states) => [...instances.values()].filter(({ state }) => states.includes(state)),
    withEvents: () => [...instances.values()].filter(({ events }) => events),
    async receive({ waitMs, hideMs }, signal) {
      await new Promise((resolve) => setTimeout(resolve, roundTripMs));
      const until = Date.now() + waitMs;
      const visible = () => [...queue.messages].filter(({ visibleAt }) => visibleAt <= Date.now());
      while (visible().length === 0 && Date.now() < until && !signal.aborted) {
        await new Promise((resolve) => setTimeout(resolve, 100));
      }
      return (signal.aborted ? [] : visible().slice(0, 10)).map((message) => {
        message.visibleAt = Date.now() + hideMs;
        message.receives++;
        return { id: message.id, receipt: message, body: message.body, sentAt: message.sentAt };
      });
    },
    delete: (receipts) => receipts.forEach((message) => queue.messages.delete(message)),
  };
  const recorded = (name) => async (input, signal) => {
    // As with the real client, an empty list makes no call.
    if (input?.length === 0) return answers[name](input);
    calls.push({ name, input });
    if (failing.has(name)) throw new Error(`${name} is throttled`);
    return answers[name](input, signal);
  };
  const api = Object.fromEntries(Object.keys(answers).map((name) => [name, recorded(name)]));
  return { api, failing, calls: (wanted) => calls.filter(({ name }) => name === wanted) };
}

/** An account with the group `workers`, and a cluster. `start` is a new process, which leads. */
export function openWorld(hooks = []) {
  vi.useFakeTimers();
  const end = childController(undefined);
  onTestFinished(() => {
    end.abort();
    vi.useRealTimers();
  });
  const [nodes, instances, groups, logs] = [new Map(), new Map(), new Map(), []];
  const queue = new Queue('http://127.0.0.1:1/123456789012/events');
  const { api, calls, failing } = standInAws({ groups, instances, queue });
  const line = (level) => (fields, message) => logs.push(`${level}: ${message ?? fields}`);
  const log = { info: line('info'), warn: line('warn'), error: line('error'), child: () => log };
  let cluster;

  function start({ hasQueue = false, ...more }) {
    const flags = { pollInterval: 10_000, lifecycleHooks: [], launchHooks: [], ...more };
    const process = childController(end.signal);
    const metrics = new Metrics();
    const poller = new Poller(metrics);
    const context = { clock: systemClock, log, metrics, signal: process.signal };
    const aws = {
      flags,
      ec2: api,
      autoScaling: api,
      queue: hasQueue ? api : undefined,
      groupHooks: new GroupHooks(api, flags, context),
      hooks: new HookReconciler(api, flags, context),
      sources: sourcesFor(flags, Date.now),
    };
    let term;
    const lead = () => {
      term = childController(process.signal);
      const leading = { ...context, signal: term.signal };
      cluster = standInCluster(nodes, poller, leading);
      void watchAws(aws, cluster, leading);
    };
    lead();
    const oldestHooks = async () => {
      const { values } = await metrics.registry
        .getSingleMetric('bellwether_oldest_hook_seconds')
        .get();
      return Object.fromEntries(values.map(({ labels, value }) => [labels.state, value]));
    };
    return { lead, stepDown: () => term.abort(), kill: () => process.abort(), oldestHooks };
  }

  function add({ hasNode = true, group = 'workers', ...fields } = {}) {
    const id = resourceId('i', instances.size + 1);
    const [member, instance] = [{ id }, { id, state: 'running', launchedAt: 0, ...fields }];
    instances.set(id, instance);
    if (!groups.has(group)) groups.set(group, { hooks, instances: [] });
    groups.get(group).instances.push(member);
    const register = (node) => {
      nodes.set(id, { isReady: true, bySource: {}, events: [], ...node });
      cluster?.tell(id, true);
    };
    if (hasNode) register();
    return {
      id,
      member,
      instance,
      register,
      remove: () => nodes.delete(id) && cluster.tell(id),
      change: (node) => Object.assign(nodes.get(id), node) && cluster?.tell(id),
      notices: () => Object.values(nodes.get(id).bySource).flat(),
      events: () => nodes.get(id).events,
      scaleIn: (state) => beginTransition(groups.get(group), member, 'TERMINATING', state),
      launch: (state) => beginTransition(groups.get(group), member, 'LAUNCHING', state),
    };
  }

  const setAway = (isAway) => (cluster.isAway = isAway);
  return { start, add, queue, groups, instances, calls, failing, logs, setAway };
}
