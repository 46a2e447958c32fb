// Each kind of notice under each action, from the metadata service to the pod.
import { describe, test } from 'vitest';
import { reboot, useWorkers } from './actions.ts';

const worker = useWorkers();

const notices = {
  spot: {
    flag: '--action',
    condition: 'Terminating',
    give: (metadata) => metadata.interrupt(),
  },
  'scale-in': {
    flag: '--action',
    condition: 'Terminating',
    give: ({ instance }) => (instance.targetLifecycleState = 'Terminated'),
  },
  maintenance: {
    flag: '--on-maintenance',
    condition: 'MaintenanceScheduled',
    give: ({ instance }) => (instance.scheduledEvents = [reboot()]),
  },
  rebalance: {
    flag: '--on-rebalance',
    condition: 'RebalanceRecommended',
    give: ({ instance }) => (instance.rebalanceRecommendedAt = new Date()),
  },
};

/** A node with one pod, whose machine demands IMDSv2 and has the notice. */
async function nodeWith(name, context, action, ...flags) {
  const { flag, condition, give } = notices[name];
  const node = await worker(context, { tokens: 'required' });
  const pod = await node.pod('web', { owner: 'ReplicaSet' });
  give(node.metadata);
  const agent = await node.start(`${flag}=${action}`, ...flags);
  return { node, pod, agent, condition };
}

async function drainedFor(name, context) {
  const { node, pod, agent, condition } = await nodeWith(name, context, 'drain');
  await pod.stopping();
  await pod.finish();
  await node.becomes('True', 'Drained');
  const excluded = condition === 'Terminating' ? 'true' : undefined;
  await node.reaches({ cordoned: true, cordonedFor: condition, excluded });
  return { node, agent, excluded };
}

describe.concurrent('the agent', () => {
  test.for(Object.keys(notices))('drains for %s', async (name, context) => {
    const { node, agent, excluded } = await drainedFor(name, context);
    const steps = { Cordoned: 1, DrainStarted: 1, PodEvicted: 1, Drained: 1 };
    await node.expectSteps(agent, { ...steps, ...(excluded && { ExcludedFromLoadBalancers: 1 }) });
  });

  test.for(['spot', 'rebalance'])('only cordons for %s', async (name, context) => {
    const { node, pod, condition } = await nodeWith(name, context, 'cordon');
    await node.reaches({ cordoned: true, cordonedFor: condition });
    await node.polled();
    context.expect([await pod.state(), await node.evictions()]).toEqual(['running', []]);
  });

  test.for(['spot', 'maintenance', 'rebalance'])('only logs for %s', async (name, context) => {
    const { node, agent } = await nodeWith(name, context, 'drain', '--dry-run');
    await context.expect.poll(agent.stderr).toContain(`Would evict pod ${node.namespace}/web.`);
    await agent.stop();
    context.expect(await node.writes()).toEqual([]);
  });

  test('uncordons when maintenance is canceled', async (context) => {
    const { node } = await drainedFor('maintenance', context);
    node.metadata.instance.scheduledEvents[0].state = 'canceled';
    await node.becomes('False', 'MaintenanceScheduled');
    await node.reaches({});
  });

  test('uncordons when it comes back from the reboot', async (context) => {
    const { node, agent } = await drainedFor('maintenance', context);
    agent.kill('SIGKILL');
    await agent.exited;
    node.metadata.instance.scheduledEvents[0].state = 'completed';
    await node.start('--on-maintenance=drain');
    await node.becomes('False', 'MaintenanceScheduled');
    await node.reaches({});
  });
});
