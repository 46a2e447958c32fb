// What a notice would break: a pure function that plans the drain of each node by itself.
import {
  compareText,
  drainOf,
  isServing,
  noHistory,
  planPods,
  podsLeft,
  type Node,
  type NoticeRecord,
} from '@bellwether/core/internal';
import { causesOf, harms, type Case, type Cause } from './causes.ts';
import type { Cluster, SizedPod } from './cluster.ts';
import { Room } from './room.ts';

/** A pod that turned ready later than this after its start was, as a rule, ready once before. */
const longestStartMs = 30 * 60_000;

export interface Risk {
  /** As in `Deployment shop/web`. */
  workload: string;
  harm: Cause['harm'];
  /** Each is worded for the first of its nodes. */
  causes: (Cause & { nodes: string[] })[];
}

export interface Assessment {
  /** Infinity for a drain that a person asks for. */
  noticeMs: number;
  nodes: number;
  workloads: number;
  /** Worst first. */
  risks: Risk[];
  /** Against a plain drain: what would go down or hold it up, and the work that it would kill. */
  saved: string[];
  givenTime: string[];
}

export const madeUpTermination = (since: number, deadline: number): NoticeRecord => ({
  owner: 'assess',
  source: 'assess',
  id: 'assess',
  kind: 'termination',
  type: 'Assessment',
  description: '',
  action: 'drain',
  since,
  deadline,
  expires: Infinity,
});

/** The median of the starts that its pods have shown, or 0 if they have shown none. */
function startOf(pods: readonly SizedPod[]): number {
  const starts = pods
    .filter(({ readySince, hasRestarted }) => readySince && !hasRestarted)
    .map(({ readySince = 0, startedAt, createdAt }) => readySince - (startedAt ?? createdAt))
    .filter((ms) => ms <= longestStartMs)
    .sort((a, b) => a - b);
  return starts[Math.floor((starts.length - 1) / 2)] ?? 0;
}

/** Gives the case of each workload on a node. */
function casesIn({ nodes, workloads, byNode, byWorkload }: Cluster, noticeMs: number, now: number) {
  const podsOn = ({ metadata }: Node) => byNode.get(metadata.name).filter((pod) => !pod.isFinished);
  const room = new Room(nodes, (node) => podsOn(node).map(({ demand }) => demand));
  const known = new Map<string, { ready: number; startMs: number }>();
  const factsOf = (workload: string) => {
    const pods = byWorkload.get(workload);
    const minReadyMs = workloads.deployments.get(workload)[0]?.minReadyMs ?? 0;
    return { ready: pods.filter(isServing).length, startMs: startOf(pods) + minReadyMs };
  };

  return (real: Node): Case[] => {
    const node = { ...real, cordon: 'bellwether', drain: undefined } as const;
    const drain = drainOf(node, [madeUpTermination(now, now + noticeMs)], now);
    if (!drain) return [];
    const pods = podsOn(node).filter((pod) => !pod.stopping && pod.policy !== 'skip');
    const left = new Set(podsLeft(drain, pods, now));
    const terms = { workloads, replacePods: true, history: noHistory, now };
    const [plans = []] = planPods([{ drain, left: [...left], isPaused: false }], terms);
    // Work may finish where it is, and a pod with no controller goes nowhere.
    const moving = pods.filter((pod) => left.has(pod) && !pod.isWork && pod.kind !== 'Pod');
    const unplaced = room.unplaced(node.metadata.name, moving);

    return [...new Set(plans.map(({ pod }) => pod.workload))].flatMap((workload) => {
      const [first, ...others] = plans.filter(({ pod }) => pod.workload === workload);
      if (!first) return [];
      const facts = known.get(workload) ?? factsOf(workload);
      known.set(workload, facts);
      const serving = [first, ...others].filter(({ pod }) => isServing(pod));
      return {
        drain,
        workloads,
        plans: [first, ...others],
        serving,
        isAllHere: !first.pod.isWork && serving.length > 0 && serving.length === facts.ready,
        unplaced: unplaced.filter((pod) => pod.workload === workload).length,
        startMs: facts.startMs,
        emptyDirs: pods.find((pod) => pod === first.pod)?.emptyDirs ?? [],
        now,
      };
    });
  };
}

/** A plain drain evicts every pod at once, as far as budgets allow. */
function suffersInPlainDrain({ serving, isAllHere }: Case): boolean {
  const { budget } = serving[0] ?? {};
  return (
    budget?.neverAllows === true || (isAllHere && serving.length <= (budget?.allows ?? Infinity))
  );
}

const byHarm = (a: Pick<Cause, 'harm'>, b: Pick<Cause, 'harm'>) =>
  harms.indexOf(a.harm) - harms.indexOf(b.harm);

export function assess(
  cluster: Cluster,
  nodes: readonly Node[],
  noticeMs: number,
  now: number,
): Assessment {
  const casesOn = casesIn(cluster, noticeMs, now);
  const found = new Map<string, Risk['causes']>();
  const [suffering, givenTime] = [new Set<string>(), new Set<string>()];
  for (const node of nodes) {
    for (const one of casesOn(node)) {
      const [{ pod, step }] = one.plans;
      const causes = found.get(pod.workload) ?? [];
      found.set(pod.workload, causes);
      for (const cause of causesOf(one)) {
        const same = causes.find(
          ({ reason, harm }) => reason === cause.reason && harm === cause.harm,
        );
        if (same) same.nodes.push(node.metadata.name);
        else causes.push({ ...cause, nodes: [node.metadata.name] });
      }
      if (step === 'end' && pod.isWork) givenTime.add(pod.workload);
      else if (suffersInPlainDrain(one)) suffering.add(pod.workload);
    }
  }
  const risks = [...found].flatMap(([workload, causes]) => {
    const [worst] = causes.sort(byHarm);
    return worst ? { workload, harm: worst.harm, causes } : [];
  });
  const staysUp = (workload: string) =>
    !found.get(workload)?.some(({ harm }) => harm !== 'degraded');
  return {
    noticeMs,
    nodes: nodes.length,
    workloads: found.size,
    risks: risks.sort((a, b) => byHarm(a, b) || compareText(a.workload, b.workload)),
    saved: [...suffering].filter(staysUp).sort(compareText),
    givenTime: [...givenTime].sort(compareText),
  };
}
