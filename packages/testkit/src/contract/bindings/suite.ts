import { describe, vi } from 'vitest';
import type { ContractAccount, SimulatedCloud } from '../adapter.ts';
import type { BindingAdapter } from './adapter.ts';
import { checkClauses, neverOwnedClauses } from './clauses/checks.ts';
import { clusterClauses } from './clauses/clusters.ts';
import { identityClauses } from './clauses/identities.ts';
import { ownerClauses } from './clauses/owner.ts';
import { moveClauses } from './clauses/moves.ts';
import { poolClauses } from './clauses/pools.ts';
import { recoveryClauses } from './clauses/recovery.ts';
import { useBindingFixture, type BindingFixture } from './fixture.ts';
import { subjectOf } from './subject.ts';

/** What every provider's bindings must do. Gives the fixture, for the provider's own tests. */
export function describeBindings<Cloud extends SimulatedCloud, Account extends ContractAccount>(
  adapter: BindingAdapter<Cloud, Account>,
): BindingFixture<Cloud, Account> {
  // The clauses spend their time waiting for the next probe.
  vi.setConfig({ maxConcurrency: 12 });
  const fixture = useBindingFixture(adapter);
  const { cluster, pool } = adapter;

  for (const bound of pool ? [cluster, pool] : [cluster]) {
    describe.concurrent(bound.kind, () => {
      const subject = subjectOf(fixture, bound);
      // The longest go first.
      if (bound === cluster) clusterClauses(subject);
      checkClauses(subject);
      recoveryClauses(subject);
      if (bound === cluster || pool?.canBeOwned) {
        ownerClauses(subject);
        moveClauses(subject);
        if (bound === pool) poolClauses(subject);
      } else neverOwnedClauses(subject);
    });
  }
  if (!adapter.namesPlainSecret) {
    describe.concurrent('identities', () => identityClauses(fixture));
  }
  return fixture;
}
