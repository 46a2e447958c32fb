import * as z from 'zod';
import type { Clock } from '../util/clock.ts';
import type { ObjectRef } from '../util/object-key.ts';
import { hasStatus } from './api-error.ts';
import type { KubeClient } from './client.ts';
import { pathOf } from './resource.ts';

const leases = { group: 'coordination.k8s.io', version: 'v1', plural: 'leases' };
const request = { timeoutMs: 5000 };

export const leaseSchema = z.object({
  metadata: z.object({ resourceVersion: z.string() }),
  spec: z.object({
    holderIdentity: z.string().default(''),
    leaseDurationSeconds: z.int().default(0),
    leaseTransitions: z.int().default(0),
  }),
});

type Stored = z.infer<typeof leaseSchema>;

/** One candidate's dealings with a Lease. */
export class Lease {
  /** Expiry is counted from when we saw the Lease change, so clocks need not agree. */
  #seen: { lease: Stored; at: number } | undefined;

  constructor(
    private readonly client: KubeClient,
    private readonly ref: ObjectRef,
    private readonly terms: { identity: string; durationSeconds: number; clock: Clock },
  ) {}

  /** Takes or renews the Lease. False if another holds it. */
  async claim(): Promise<boolean> {
    const { identity, durationSeconds, clock } = this.terms;
    const seen = await this.#read();
    const isOurs = seen?.lease.spec.holderIdentity === identity;
    if (seen?.lease.spec.holderIdentity && !isOurs) {
      if (clock.elapsed() - seen.at < seen.lease.spec.leaseDurationSeconds * 1000) return false;
    }
    const now = new Date(clock.now()).toISOString().replace('Z', '000Z');
    return this.#write(seen?.lease, {
      holderIdentity: identity,
      leaseDurationSeconds: durationSeconds,
      renewTime: now,
      ...(!isOurs && {
        acquireTime: now,
        leaseTransitions: seen ? seen.lease.spec.leaseTransitions + 1 : 0,
      }),
    });
  }

  /** Lets a standby take over without waiting for the Lease to run out. */
  async release(): Promise<void> {
    const lease = (await this.#read())?.lease;
    if (lease?.spec.holderIdentity !== this.terms.identity) return;
    await this.#write(lease, { holderIdentity: '' });
  }

  async #read() {
    const reply = await this.client.getIfPresent(pathOf(leases, this.ref), request);
    const lease = leaseSchema.optional().parse(reply);
    if (lease?.metadata.resourceVersion !== this.#seen?.lease.metadata.resourceVersion) {
      this.#seen = lease && { lease, at: this.terms.clock.elapsed() };
    }
    return this.#seen;
  }

  async #write(stored: Stored | undefined, spec: object): Promise<boolean> {
    const { namespace } = this.ref;
    const body = { metadata: stored?.metadata ?? this.ref, spec };
    try {
      if (stored) await this.client.patch(pathOf(leases, this.ref), 'merge', body, request);
      else await this.client.create(pathOf(leases, { namespace }), body, request);
      return true;
    } catch (error) {
      if (hasStatus(error, 409)) return false;
      throw error;
    }
  }
}
