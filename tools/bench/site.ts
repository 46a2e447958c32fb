import {
  conditionOf,
  keepWatching,
  runProgram,
  startProgram,
  waitFor,
  type KubeObject,
} from '@bellwether/testkit';
import { mainOf } from '../setup/apps.js';
import type { Bench } from './figure.ts';
import { fleets, type Cloud } from './fleets.ts';

/** As many requests at a time as the controller makes. */
const CONCURRENCY = 48;

export async function inParallel(count: number, task: (index: number) => Promise<unknown>) {
  let next = 0;
  const worker = async () => {
    while (next < count) await task(next++);
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, worker));
}

const isReady = (check: KubeObject) =>
  check.status?.observedGeneration === check.metadata.generation &&
  conditionOf(check, 'Ready')?.status === 'True';

export type Site = Awaited<ReturnType<typeof openSite>>;

/** A control plane with one cloud's CRD and Secret, and a watch that tells when checks turn ready. */
export async function openSite(
  { plane, onCleanup }: Bench,
  cloud: Cloud,
  startFleet = () => fleets[cloud](),
) {
  const fleet = await startFleet();
  onCleanup(fleet.stop);
  await plane.apply((await runProgram(mainOf(cloud), ['crds'])).stdout);
  await plane.apply(fleet.secret);

  const readyAt = new Map<string, number>();
  onCleanup(
    await keepWatching(plane, fleet.path, ({ type, object }) => {
      const { name } = object.metadata;
      if (type === 'DELETED' || !isReady(object)) readyAt.delete(name);
      else if (!readyAt.has(name)) readyAt.set(name, performance.now());
    }),
  );

  return {
    fleet,
    readyAt,
    addChecks: (count: number, interval: string, from = 0) =>
      inParallel(count, (index) =>
        plane.create(fleet.path, fleet.addCheck(from + index, interval)),
      ),
    async removeChecks() {
      await plane.delete(fleet.path);
      await waitFor('the checks to go', () => readyAt.size === 0);
    },
    /** Gives the time at which the last of them turned ready. */
    async allReady(count: number) {
      await waitFor(`${count} ready checks`, () => readyAt.size >= count, { timeoutMs: 600_000 });
      return Math.max(...readyAt.values());
    },
    startController(...flags: string[]) {
      const common = [`--kubeconfig=${plane.kubeconfig}`, '--listen=127.0.0.1:0', ...fleet.flags];
      const program = startProgram(mainOf(cloud), ['controller', ...common, ...flags], fleet);
      onCleanup(program.stop);
      return program;
    },
    /** The API server's own count of the writes to checks and Events, refused ones too. */
    async writes() {
      const metrics = await plane.kubectl(['get', '--raw', '/metrics']);
      const series =
        /^apiserver_request_total\{.*resource="(?:\w+checks|events)".*verb="(?:POST|PUT|PATCH|APPLY|DELETE)".* (\S+)$/gm;
      return [...metrics.matchAll(series)].reduce((sum, [, count]) => sum + Number(count), 0);
    },
  };
}
