import { setTimeout as sleep } from 'node:timers/promises';
import { queueEvents, resourceId, startAwsSimulator } from '@bellwether/aws/simulator';
import { conditionOf, keepWatching, startProgram, waitFor } from '@bellwether/testkit';
import { mainOf } from '../../setup/apps.js';
import type { Bench } from '../figure.ts';
import { inParallel } from '../site.ts';
import { memoryMiB } from '../usage.ts';

const NODES = 5000;
const BURST = 500;
const SETTLE_MS = 15_000;
const longWait = { timeoutMs: 300_000 };

const nameOf = (index: number) => `node-${index}`;

/** A burst of spot warnings in the queue of a large cluster. */
export async function spotBurst({ plane, report, onCleanup }: Bench): Promise<void> {
  const cloud = await startAwsSimulator({ keep: 'counts' });
  onCleanup(cloud.stop);
  const account = cloud.addAccount();
  const queue = cloud.addQueue(account);
  await inParallel(NODES, (index) => {
    const id = resourceId('i', index);
    account.instances.set(id, { state: 'running' });
    return plane.createNode(nameOf(index), { providerID: `aws:///${account.region}a/${id}` });
  });

  const markedAt = new Map<string, number>();
  onCleanup(
    await keepWatching(plane, '/api/v1/nodes', ({ object }) => {
      const { name } = object.metadata;
      const isMarked = conditionOf(object, 'Terminating')?.status === 'True';
      if (isMarked && !markedAt.has(name)) markedAt.set(name, performance.now());
    }),
  );
  async function secondsToMark(cause: () => unknown): Promise<number> {
    const [wanted, startedAt] = [markedAt.size + BURST, performance.now()];
    await cause();
    await waitFor(`${BURST} marks`, () => markedAt.size >= wanted, longWait);
    return (Math.max(...markedAt.values()) - startedAt) / 1000;
  }

  const flags = [`--region=${account.region}`, `--queue-url=${queue.url}`, '--listen=127.0.0.1:0'];
  const coordinator = startProgram(
    mainOf('aws'),
    ['coordinator', `--kubeconfig=${plane.kubeconfig}`, ...flags],
    { env: { ...cloud.env, ...account.secretData } },
  );
  onCleanup(coordinator.stop);
  await waitFor('a receive', () => cloud.calls.count({ operation: 'ReceiveMessage' }), longWait);
  await sleep(SETTLE_MS);

  const seconds = await secondsToMark(() => {
    for (let index = 0; index < BURST; index++)
      queue.send(queueEvents.spot(resourceId('i', index)));
  });
  await waitFor('an empty queue', () => queue.messages.size === 0, longWait);
  // Long enough for it to have asked EC2 about them all.
  await sleep(SETTLE_MS);
  const { peak } = memoryMiB(coordinator);
  await coordinator.stop();

  // The same mark and annotation, on as many other Nodes, seen on the same watch.
  const marked = await plane.get(`/api/v1/nodes/${nameOf(0)}`);
  const patch = {
    metadata: { annotations: marked.metadata.annotations },
    status: { conditions: [conditionOf(marked, 'Terminating')] },
  };
  const bareSeconds = await secondsToMark(() =>
    inParallel(BURST, (index) =>
      plane.patch(`/api/v1/nodes/${nameOf(BURST + index)}/status`, patch, 'strategic'),
    ),
  );

  report({ what: '500 spot messages, sent to all marked', value: seconds, unit: 's' });
  report({ what: '500 bare patches', value: bareSeconds, unit: 's' });
  report({
    what: 'the first, in bare patches',
    value: seconds / bareSeconds,
    unit: '×',
    atMost: 3,
  });
  report({ what: 'peak resident, with 5,000 Nodes', value: peak, unit: 'MiB', atMost: 200 });
}
