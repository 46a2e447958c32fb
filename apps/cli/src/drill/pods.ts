// What became of each pod in a drill.
import { coreResource, keyOf, listAll, type KubeClient, type Pod } from '@bellwether/core/internal';
import * as z from 'zod';
import { printError, printWarning } from '../print.ts';
import type { PodHistory } from './report.ts';

const eventSchema = z.object({ message: z.string(), lastTimestamp: z.string().nullish() });

const mustLeave = (pod: Pod) => !pod.isFinished && !pod.isPinned && pod.policy !== 'skip';

export class PodHistories {
  readonly #histories = new Map<string, PodHistory>();

  constructor(
    private readonly client: KubeClient,
    private readonly name: string,
  ) {}

  /** Each pod that had to leave, with the cause that the Events give for a refusal. */
  async all(since: number, signal: AbortSignal): Promise<PodHistory[]> {
    const histories = [...this.#histories.values()].map((history) => ({ ...history }));
    const selection = {
      resource: coreResource('events'),
      namespace: 'default',
      fieldSelector: `involvedObject.name=${this.name},reason=EvictionRefused`,
    };
    const events = await listAll(this.client, selection, eventSchema, signal, printWarning).catch(
      (error: unknown) => printError('Cannot tell what held the pods', error),
    );
    const recent = events?.filter(
      ({ lastTimestamp }) => Date.parse(lastTimestamp ?? '') >= since - 2000,
    );
    return histories.map((history) => {
      const prefix = `Cannot evict pod ${history.key}, and will keep trying: `;
      const event = recent?.find(({ message }) => message.startsWith(prefix));
      const cause = event?.message.slice(prefix.length);
      return { ...history, refusal: /The disruption budget .*/.exec(cause ?? '')?.[0] ?? cause };
    });
  }

  onChange({ before, after }: { before?: Pod; after?: Pod }): void {
    const now = this.client.serverClock.now();
    const hasLeft = before && (before.metadata.uid !== after?.metadata.uid || !mustLeave(after));
    const known = before && this.#histories.get(before.metadata.uid);
    if (known && hasLeft) known.goneAt ??= now;
    if (after?.nodeName !== this.name || !mustLeave(after)) return;

    const { metadata, graceSeconds, stopping } = after;
    const history = this.#histories.get(metadata.uid) ?? {
      key: keyOf(metadata),
      graceSeconds,
    };
    if (stopping) history.evictedAt ??= now;
    this.#histories.set(metadata.uid, history);
  }
}
