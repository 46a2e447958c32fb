import { describe, vi } from 'vitest';
import type { Adapter } from './adapter.ts';
import { commandClauses } from './clauses/commands.ts';
import { credentialClauses } from './clauses/credentials.ts';
import { outageClauses } from './clauses/outages.ts';
import { outcomeClauses } from './clauses/outcomes.ts';
import { trustClauses } from './clauses/trust.ts';
import { useContractFixture } from './contract-fixture.ts';

/** What every provider must do, as its built program, on a real API server and its simulator. */
export function describeContract(adapter: Adapter): void {
  // The clauses spend their time waiting for the next probe.
  vi.setConfig({ maxConcurrency: 12 });
  const fixture = useContractFixture(adapter);
  describe.concurrent('outcomes', () => outcomeClauses(fixture));
  describe.concurrent('outages', () => outageClauses(fixture));
  describe.concurrent('credentials', () => credentialClauses(fixture));
  describe.concurrent('trust', () => trustClauses(fixture));
  describe.concurrent('commands', () => commandClauses(fixture));
}
