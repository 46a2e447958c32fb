// What is Azure's own. The contract suite covers what it shares with the other clouds.
import { conditionOf } from '@bellwether/testkit';
import * as contract from '@bellwether/testkit/contract';
import { expect, onTestFinished } from 'vitest';
import { azureAdapter } from '../../simulator/contract-adapter.ts';

export const { main } = azureAdapter;

export const POOL = {
  subnet: { virtualNetwork: 'vnet', name: 'pool1', deployment: 'subnet-pool1' },
  scaleSet: { name: 'nodepool-pool1', deployment: 'nodepool-pool1' },
};

export const SCALE_SET = { scaleSet: { name: 'workers' } };

/** In these tests every account has a ready scale set `workers`, which a check names by default. */
const adapter = {
  ...azureAdapter,
  addAccount(azure) {
    const account = azureAdapter.addAccount(azure);
    account.group.scaleSets.set('workers', { state: 'Succeeded' });
    const calls = (filter) => azure.calls.count({ scope: account.subscriptionId, ...filter });
    return { ...account, section: SCALE_SET, calls };
  },
};

export const useAzure = () => contract.useCloud(adapter);
export const useCluster = () => contract.useCluster(adapter);

/** A controller that ends with the test. A concurrent test must give its own `onTestFinished`. */
export function startController(fixture, flags, options = {}) {
  const controller = contract.launchController(fixture, flags, options);
  (options.onTestFinished ?? onTestFinished)(() => controller.stop());
  return controller;
}

export function scenariosIn(fixture) {
  const scenario = (name, spec, arrange) => contract.scenario(fixture, name, spec, arrange);

  /** Runs rows of [name, spec, arrange, Ready's reading, part of its message] as one file. */
  async function expectVerdicts(rows, flags) {
    const objects = rows.flatMap(([name, spec, arrange]) => scenario(name, spec, arrange).objects);
    const result = await contract.runCheck(fixture, objects, { flags });
    for (const [name, , , wanted, text = ''] of rows) {
      expect.soft(contract.reading(result.checks[name]), name).toBe(wanted);
      expect.soft(conditionOf(result.checks[name], 'Ready').message, name).toContain(text);
    }
    return result;
  }

  return { scenario, expectVerdicts };
}
