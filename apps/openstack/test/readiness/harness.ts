import { conditionOf } from '@bellwether/testkit';
import * as contract from '@bellwether/testkit/contract';
import { afterAll, beforeAll, expect as sharedExpect } from 'vitest';
import { openStackAdapter } from '../../simulator/contract-adapter.ts';
import { checkFor, secretFor, startOpenStackSimulator } from '../../simulator/index.ts';

export const { main } = openStackAdapter;
export const { reading } = contract;

export const idOf = (n) => `abcdef00-0000-4000-8000-${String(n).padStart(12, '0')}`;
export const idsUpTo = (length) => Array.from({ length }, (_, n) => idOf(n));
export const ID = idOf(0);
export const NETWORK = { network: { name: 'prod' } };

/** A simulated cloud for one test file, and ways to run `check` against it. */
export function useOpenStack(options) {
  const fixture = { addAccount, runCheck, expectVerdicts };
  beforeAll(async () => {
    fixture.cloud = await startOpenStackSimulator(options);
  });
  afterAll(() => fixture.cloud?.stop());

  /** An account with one of each resource, all ready, named prod and with the ID `ID`. */
  function addAccount() {
    const account = fixture.cloud.addAccount();
    for (const kind of ['networks', 'subnets', 'routers', 'loadBalancers', 'servers']) {
      account[kind].set(ID, { name: 'prod' });
    }
    return account;
  }

  async function runCheck(objects, options) {
    // Without the simulator's `env`, its CA is trusted only through the Secret.
    const cloud = { flags: ['--cloud-qps', '1000'] };
    const result = await contract.runCheck({ adapter: openStackAdapter, cloud }, objects, options);
    return { ...result, items: result.list.items };
  }

  /**
   * Runs rows of [spec, arrange, Ready's reading, part of its message] as one file, each with an
   * account of its own. `arrange` may return `{ secret }`, to replace keys of the Secret.
   * A concurrent test passes its own `expect`.
   */
  async function expectVerdicts(rows, { expect = sharedExpect, ...options } = {}) {
    const objects = rows.flatMap(([spec, arrange], index) => {
      const [account, name] = [addAccount(), `row-${index}`];
      const secret = arrange(account)?.secret;
      return [secretFor(account, name, secret), checkFor(account, name, name, spec)];
    });
    const { items } = await runCheck(objects, options);
    for (const [index, [, arrange, wanted, text = '']] of rows.entries()) {
      const check = items.find(({ metadata }) => metadata.name === `row-${index}`);
      const { message } = conditionOf(check, 'Ready');
      expect.soft(reading(check), `${arrange}: ${message}`).toBe(wanted);
      expect.soft(message, String(arrange)).toContain(text);
    }
  }

  return fixture;
}
