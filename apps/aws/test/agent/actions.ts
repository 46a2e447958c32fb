// Cordons and drains are core's. They are tested here, through an agent with a node's own rights.
import {
  createBudget,
  createPod,
  eventsOfNode,
  scrape,
  startControlPlane,
  waitFor,
} from '@bellwether/testkit';
import { afterAll, beforeAll, vi } from 'vitest';
import { spotNode } from './harness.ts';

export const EXCLUSION = 'node.kubernetes.io/exclude-from-external-load-balancers';
const CORDONED_FOR = 'bellwether.dev/cordoned-for';

const usualFlags = ['--poll-interval=100ms', '--listen=127.0.0.1:0'];
const longWait = { timeoutMs: 40_000 };

export const reboot = () => ({
  id: 'instance-event-1',
  code: 'system-reboot',
  state: 'active',
  description: 'The host needs a reboot',
  notBefore: new Date(Date.now() + 5 * 60_000),
});

export function useWorkers() {
  vi.setConfig({ maxConcurrency: 6, testTimeout: 120_000 });
  let plane;
  beforeAll(async () => void (plane = await startControlPlane()));
  afterAll(() => plane?.stop());

  return async (context, options) => {
    const node = await spotNode(plane, context, options);
    const namespace = await plane.createNamespace();
    const events = () => eventsOfNode(plane, node.name);

    /** What Bellwether may change beside the conditions. */
    async function state() {
      const { metadata, spec } = await plane.get(node.path);
      return {
        cordoned: spec.unschedulable,
        cordonedFor: metadata.annotations?.[CORDONED_FOR],
        excluded: metadata.labels?.[EXCLUSION],
      };
    }

    return {
      ...node,
      plane,
      namespace,
      events,
      state,
      start: (...flags) => node.start([...usualFlags, ...flags]),
      pod: (name, options) =>
        createPod(plane, name, { namespace, nodeName: node.name, ...options }),
      budget: (app) => createBudget(plane, { namespace, app }),
      /** Gives the deadline. */
      interruptIn(seconds) {
        const time = new Date(Math.ceil(Date.now() / 1000 + seconds) * 1000);
        node.metadata.instance.interruption = { action: 'terminate', time };
        return time.getTime();
      },
      reaches: (wanted) => context.expect.poll(state, { timeout: 40_000 }).toEqual(wanted),
      event: (reason) =>
        waitFor(
          `the Event ${reason}`,
          async () => (await events()).find((e) => e.reason === reason),
          longWait,
        ),
      /** Waits until both conditions of a drain have this reason, and these statuses. */
      async shows(reason, { inProgress, drained }) {
        const both = () => Promise.all(['DrainInProgress', 'Drained'].map(node.condition));
        await context.expect.poll(both, { timeout: 40_000 }).toMatchObject([
          { reason, status: inProgress },
          { reason, status: drained },
        ]);
      },
      async podEvents() {
        const { items } = await plane.get(`/api/v1/namespaces/${namespace}/events`);
        return items.map(({ involvedObject, reason }) => `${involvedObject.name} ${reason}`).sort();
      },
      /** NodeRestriction answers 404 until its cache has the pod. The log has this as the admin's. */
      evictable(name) {
        const path = `/api/v1/namespaces/${namespace}/pods/${name}/eviction?dryRun=All`;
        const asNode = [`--as=${node.user}`, '--as-group=system:nodes'];
        const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } };
        const input = JSON.stringify(eviction);
        const ask = () => plane.kubectl(['create', '--raw', path, '-f', '-', ...asNode], { input });
        return context.expect.poll(ask, { timeout: 40_000 }).toContain('Success');
      },
      evictions: (name) => plane.writes({ user: node.user, subresource: 'eviction', name }),
      /** The steps taken so far are exactly these, in the metric and in the Events. */
      async expectSteps(agent, wanted) {
        async function counts() {
          const [metrics, recorded] = [await scrape(agent), await events()];
          return Object.entries(metrics).flatMap(([series, metric]) => {
            const step = /^bellwether_node_actions_total\{step="(\w+)"\}$/.exec(series)?.[1];
            const count = recorded.filter(({ reason }) => reason === step).length;
            return step && metric + count > 0 ? [[step, { metric, events: count }]] : [];
          });
        }
        const both = Object.entries(wanted).map(([step, n]) => [step, { metric: n, events: n }]);
        await context.expect
          .poll(async () => Object.fromEntries(await counts()))
          .toEqual(Object.fromEntries(both));
      },
    };
  };
}
