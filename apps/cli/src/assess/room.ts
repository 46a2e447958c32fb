// Estimates whether pods fit on the other nodes, by requests, node selectors and taints.
// The scheduler also weighs affinity between pods, spread, volumes and preemption.
import {
  isDead,
  labelIn,
  meetsAll,
  requirementsOf,
  selectorSchema,
  type Node,
} from '@bellwether/core/internal';
import * as z from 'zod';

/** By resource, such as `cpu`. In thousandths, so that sums are exact. */
type Amounts = ReadonlyMap<string, number>;

const decimal = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];
const binary = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'];

export function thousandthsOf(quantity: string): number {
  const suffix = /[a-zA-Z]*$/.exec(quantity)?.[0] ?? '';
  const unit = binary.includes(suffix)
    ? 1024 ** binary.indexOf(suffix)
    : 1000 ** (decimal.indexOf(suffix) - 3);
  return Math.round(parseFloat(quantity) * unit * 1000);
}

export const amountsSchema = z
  .record(z.string(), z.string().transform(thousandthsOf))
  .default({})
  .transform((amounts): Amounts => new Map(Object.entries(amounts)));

function combine(all: readonly Amounts[], join = (a: number, b: number) => a + b): Amounts {
  const result = new Map<string, number>();
  for (const amounts of all) {
    for (const [name, amount] of amounts) result.set(name, join(result.get(name) ?? 0, amount));
  }
  return result;
}

const text = z.string().default('');
const resources = z.object({ requests: amountsSchema }).prefault({});
const containers = z.array(z.object({ restartPolicy: text, resources })).default([]);
const onePod = new Map([['pods', 1000]]);

/** What a pod's spec asks of a node. */
export const demandSchema = z
  .object({
    containers,
    initContainers: containers,
    resources,
    overhead: amountsSchema,
    nodeSelector: z.record(z.string(), z.string()).optional(),
    tolerations: z
      .array(z.object({ key: text, operator: text, value: text, effect: text }))
      .default([]),
    affinity: z
      .object({
        nodeAffinity: z
          .object({
            requiredDuringSchedulingIgnoredDuringExecution: z
              .object({ nodeSelectorTerms: z.array(selectorSchema) })
              .optional(),
          })
          .optional(),
      })
      .optional(),
  })
  .transform((spec) => {
    const requestsOf = (one: { resources: { requests: Amounts } }) => one.resources.requests;
    const sidecars = spec.initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always');
    const running = combine([...spec.containers, ...sidecars].map(requestsOf));
    const most = combine([running, ...[...spec.initContainers, spec].map(requestsOf)], Math.max);
    const affinity = spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
    const selector = requirementsOf({ matchLabels: spec.nodeSelector });
    const terms = affinity?.nodeSelectorTerms ?? [undefined];
    return {
      requests: combine([most, spec.overhead, onePod]),
      /** A node must meet one of the terms. */
      placement: {
        terms: terms.map((term) => [...selector, ...requirementsOf(term)]),
        tolerations: spec.tolerations,
      },
    };
  });

type Demand = z.infer<typeof demandSchema>;

function admits({ labels, taints = [] }: Node, { terms, tolerations }: Demand['placement']) {
  const isTolerated = (taint: (typeof taints)[number]) =>
    taint.effect === 'PreferNoSchedule' ||
    tolerations.some(
      ({ key, operator, value, effect }) =>
        ['', taint.key].includes(key) &&
        ['', taint.effect].includes(effect) &&
        (operator === 'Exists' || value === (taint.value ?? '')),
    );
  return (
    taints.every(isTolerated) && terms.some((term) => meetsAll(term, (key) => labelIn(labels, key)))
  );
}

const subtract = (free: Amounts, taken: Amounts) =>
  combine([free, combine([taken], (_, amount) => -amount)]);

function covers(free: Amounts, requests: Amounts): boolean {
  for (const [name, amount] of requests)
    if (amount > 0 && amount > (free.get(name) ?? 0)) return false;
  return true;
}

export class Room {
  readonly #hosts;
  /** By placement. Most pods share one, so each node is tested against few. */
  readonly #admitting = new Map<string, { node: Node; free: Amounts }[]>();

  constructor(
    nodes: readonly (Node & { allocatable: Amounts })[],
    demandsOn: (node: Node) => Demand[],
  ) {
    this.#hosts = nodes
      .filter((node) => node.cordon === 'nobody' && !isDead(node))
      .map((node) => {
        const taken = combine(demandsOn(node).map(({ requests }) => requests));
        return { node, free: subtract(node.allocatable, taken) };
      });
  }

  /** Those of one node's pods for which no other node has room. The largest are placed first. */
  unplaced<T extends { demand: Demand }>(from: string, pods: readonly T[]): T[] {
    const size = ({ demand }: T, name: string) => demand.requests.get(name) ?? 0;
    const left = new Map<Node, Amounts>();
    return pods
      .toSorted((a, b) => size(b, 'cpu') - size(a, 'cpu') || size(b, 'memory') - size(a, 'memory'))
      .filter(({ demand: { requests, placement } }) => {
        const host = this.#hostsFor(placement).find(
          ({ node, free }) =>
            covers(left.get(node) ?? free, requests) && node.metadata.name !== from,
        );
        if (host) left.set(host.node, subtract(left.get(host.node) ?? host.free, requests));
        return !host;
      });
  }

  #hostsFor(placement: Demand['placement']) {
    const key = JSON.stringify(placement);
    const hosts =
      this.#admitting.get(key) ?? this.#hosts.filter(({ node }) => admits(node, placement));
    this.#admitting.set(key, hosts);
    return hosts;
  }
}
