// What a fleet of checks costs in calls.
import { scrape, waitFor } from '@bellwether/testkit';
import { createTenant, reading, runCheck } from '@bellwether/testkit/contract';
import { describe, it } from 'vitest';
import { scenariosIn, startController, useCluster } from './harness.ts';

const fixture = useCluster();
const { scenario } = scenariosIn(fixture);
const succeeded = { state: 'Succeeded' };
const range = (length) => [...Array(length).keys()];
const lifted = ['--cloud-qps', '1000'];

/** Makes a subnet and a scale set, and gives the spec that names them. */
function addPool(account, n, groups) {
  const [name, resourceGroup] = [`pool-${n}`, `group-${n % groups}`];
  const group = account.subscription.groups.get(resourceGroup) ?? account.addGroup(resourceGroup);
  group.subnets.set(`vnet/${name}`, succeeded);
  group.scaleSets.set(name, succeeded);
  return { resourceGroup, subnet: { virtualNetwork: 'vnet', name }, scaleSet: { name } };
}

/** Runs `check` on the specs that `arrange` gives. */
async function checkAll(arrange, flags) {
  const { account, secret, check } = scenario('fleet', { scaleSet: undefined });
  const inject = (operation, fault) =>
    fixture.cloud.inject({ scope: account.subscriptionId, operation }, fault);
  const objects = arrange(account, inject).map((spec, n) => ({
    ...check,
    metadata: { ...check.metadata, name: `c${n}` },
    spec: { ...check.spec, ...spec },
  }));
  const { checks } = await runCheck(fixture, [secret, ...objects], { flags });
  return { account, readings: new Set(Object.values(checks).map((one) => reading(one))) };
}

const READY = new Set(['True']);
const pools = (account, count, groups = 1) => range(count).map((n) => addPool(account, n, groups));

describe.concurrent('subnets and scale sets', () => {
  it('cost 1,000 checks in 10 groups at most 100 calls', async ({ expect }) => {
    const { account, readings } = await checkAll((account) => pools(account, 1000, 10), lifted);
    expect(readings).toEqual(READY);
    expect(account.reads()).toBeLessThanOrEqual(100);
  });

  it('are read singly where the lists are refused, which are then left alone', async ({
    expect,
  }) => {
    const { account, readings } = await checkAll((account, inject) => {
      inject('listScaleSets', { kind: 'status', status: 403 });
      inject('listVirtualNetworks', { kind: 'huge' });
      return pools(account, 60);
    }, lifted);
    expect(readings).toEqual(READY);
    expect(account.reads()).toBe(2 * 60 + 2);
  });

  it('are not lost when a list lacks them', async ({ expect }) => {
    const { account, readings } = await checkAll((account) => {
      const specs = pools(account, 20);
      const { subnets, scaleSets } = account.subscription.groups.get('group-0');
      for (const found of [...subnets.values(), ...scaleSets.values()]) found.isUnlisted = true;
      return specs;
    }, lifted);
    expect(readings).toEqual(READY);
    expect(account.calls({ operation: 'listScaleSets' })).toBeGreaterThan(0);
  });

  it('are not read singly while their list has an outage', async ({ expect }) => {
    const { account } = await checkAll((account, inject) => {
      inject('listScaleSets', { kind: 'status', status: 503 });
      return pools(account, 60);
    }, lifted);
    expect(account.calls({ operation: 'getScaleSet' })).toBe(2);
  });

  it("are resynced by group, so that an interval takes each group's lists once", async ({
    expect,
    onTestFinished,
  }) => {
    const [groups, count] = [3, 90];
    const tenant = await createTenant(fixture);
    const [first, ...others] = pools(tenant, count, groups).map((spec) => ({
      ...spec,
      interval: '10s',
    }));
    const { path } = await tenant.addCheck('c', first);
    const { apiVersion, kind, spec } = await fixture.plane.get(path);
    for (const [n, other] of others.entries()) {
      const check = { apiVersion, kind, metadata: { name: `c${n}` }, spec: { ...spec, ...other } };
      await fixture.plane.create(path.replace(/\/c$/, ''), check);
    }
    const flags = ['--namespace', tenant.namespace, '--listen', '127.0.0.1:0', ...lifted];
    const controller = startController(fixture, flags, { onTestFinished });
    const probes = async () =>
      Object.entries(await scrape(controller))
        .filter(([name]) => name.startsWith('bellwether_looks_total'))
        .reduce((sum, [, value]) => sum + value, 0);
    const readsAfter = async (rounds) => {
      await waitFor(`${rounds} rounds`, async () => (await probes()) >= rounds * count, {
        timeoutMs: 60_000,
      });
      return tenant.reads();
    };
    const before = await readsAfter(1);
    // Groups of 20 that each span all three resource groups would take 30.
    expect((await readsAfter(2)) - before).toBeLessThanOrEqual(2 * 2 * groups);
  });
});

describe.concurrent('machines, with no right to list the subscription', () => {
  const fleet = (checks, size) => (account) => {
    account.principal.isGroupScoped = true;
    return range(checks).map((n) => {
      const names = range(size).map((index) => `vm-${n}-${index}`);
      for (const name of names)
        account.group.virtualMachines.set(name, { ...succeeded, power: 'running' });
      return { virtualMachines: { names } };
    });
  };

  it('come from one list of the group, for 40 checks of 100', async ({ expect }) => {
    const { account, readings } = await checkAll(fleet(40, 100));
    expect(readings).toEqual(READY);
    expect(account.calls({ operation: 'getVirtualMachine' })).toBe(0);
    expect(account.reads()).toBeLessThan(100);
  });

  it('are read singly in a cloud without Resource Graph', async ({ expect }) => {
    const { account, readings } = await checkAll((account) => {
      account.subscription.lacksResourceGraph = true;
      return fleet(2, 10)(account);
    }, lifted);
    expect(readings).toEqual(READY);
    expect(account.calls({ operation: 'getVirtualMachine' })).toBe(20);
  });
});

describe.concurrent('machines, in a subscription of 3,000', () => {
  const running = { ...succeeded, power: 'running' };
  function addMachines(group, count, more) {
    const names = range(count).map((n) => `vm-${n}`);
    for (const name of names) group.virtualMachines.set(name, { ...running, ...more });
    return names;
  }
  /** One of its six is absent. */
  const unready = (account) => {
    addMachines(account.addGroup('others'), 3000);
    return { virtualMachines: { names: [...addMachines(account.group, 5), 'absent'] } };
  };
  const listUrls = ({ subscriptionId: scope }) =>
    fixture.cloud.calls.list({ scope, operation: 'listVirtualMachines' }).map(({ url }) => url);

  it("cost an unready check of six its group's list, and one read", async ({ expect }) => {
    const { account, readings } = await checkAll((account) => [unready(account)]);
    expect(readings).toEqual(new Set(['False/Warning/VirtualMachineNotFound']));
    expect(listUrls(account)).toEqual([expect.stringContaining('useResourceGraph=true')]);
    expect(account.reads()).toBe(2);
  });

  it("without Resource Graph, cost it the subscription's list only once", async ({ expect }) => {
    let arrival;
    const { account, readings } = await checkAll(
      (account) => {
        account.subscription.lacksResourceGraph = true;
        // So the check takes two rounds.
        const isMissed = () => account.calls({ operation: 'getVirtualMachine' }) > 0;
        arrival = waitFor('the first round', isMissed, { timeoutMs: 60_000 }).then(() =>
          account.group.virtualMachines.set('absent', running),
        );
        return [unready(account)];
      },
      [...lifted, '--wait', '1m'],
    );
    await arrival;
    expect(readings).toEqual(READY);
    expect(account.calls({ operation: 'getVirtualMachine' })).toBeGreaterThan(6);
    expect(listUrls(account)).toHaveLength(1 + 61);
  });

  it('cost 1,000 checks of one each under 30 calls', async ({ expect }) => {
    const { account, readings } = await checkAll(
      ({ group }) =>
        addMachines(group, 1000).map((name) => ({ virtualMachines: { names: [name] } })),
      lifted,
    );
    expect(readings).toEqual(READY);
    expect(account.reads()).toBeLessThan(30);
  });

  it("are listed slowly while Compute's bucket is low", async ({ expect }) => {
    const { account, readings } = await checkAll(({ group, subscription }) => {
      subscription.machineListsLeft = 121;
      addMachines(group, 120, { tags: { a: 'b' } });
      return [{ virtualMachines: { tags: { a: 'b' } } }];
    }, lifted);
    expect(readings).toEqual(READY);
    const [first, second, third] = fixture.cloud.calls.list({ scope: account.subscriptionId });
    expect(Math.min(second.at - first.at, third.at - second.at)).toBeGreaterThanOrEqual(990);
  });
});
