import { afterAll, beforeAll, describe, vi } from 'vitest';
import { startControlPlane, type ControlPlane } from '../../control-plane/control-plane.ts';
import type { NoticeAdapter } from './adapter.ts';
import { faultClauses, outageClause } from './faults.ts';
import { markClauses } from './marks.ts';

export interface NoticeFixture {
  adapter: NoticeAdapter;
  plane: ControlPlane;
}

/** What every agent must do, as its built program, on a real API server and its simulator. */
export function describeNoticeContract(adapter: NoticeAdapter): void {
  vi.setConfig({ maxConcurrency: 6, testTimeout: 120_000 });
  const fixture = { adapter } as NoticeFixture;
  beforeAll(async () => {
    fixture.plane = await startControlPlane();
  });
  afterAll(() => (fixture as Partial<NoticeFixture>).plane?.stop());

  describe.concurrent('the agent', () => {
    faultClauses(fixture);
    markClauses(fixture);
  });
  describe('with the API server away', () => outageClause(fixture));
}
