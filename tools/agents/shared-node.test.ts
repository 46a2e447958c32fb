// Here, since no app may import another.
import { startMetadataSimulator as startAwsMetadata } from '@bellwether/aws/simulator';
import { startMetadataSimulator as startAzureMetadata } from '@bellwether/azure/simulator';
import {
  createPod,
  morePolls,
  nodeUnderTest,
  runProgram,
  startControlPlane,
  startProgram,
} from '@bellwether/testkit';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { mainOf } from '../setup/apps.js';

let plane;
beforeAll(async () => void (plane = await startControlPlane()));
afterAll(() => plane?.stop());

test('two agents on one Node withdraw only their own notices, and cleanup removes all', async (context) => {
  const [aws, azure] = [await startAwsMetadata(), await startAzureMetadata()];
  context.onTestFinished(() => Promise.all([aws.close(), azure.close()]));
  const polls = () => [aws.calls('spot/instance-action').length, azure.calls('events').length];
  const flags = (name, { url } = aws) => [
    `--node-name=${name}`,
    `--metadata-url=${url}`,
    '--poll-interval=50ms',
    '--action=drain',
  ];
  const node = await nodeUnderTest(plane, context, { main: mainOf('aws'), flags, polls });
  const azureArgs = ['agent', `--kubeconfig=${node.kubeconfig}`, ...flags(node.name, azure)];
  const agents = [node.launch(), startProgram(mainOf('azure'), azureArgs)];
  context.onTestFinished(agents[1].stop);
  const pod = await createPod(plane, 'web', { namespace: 'default', nodeName: node.name });

  async function traces() {
    const { metadata, spec, status } = await plane.get(node.path);
    const conditions = status.conditions.filter(({ reason }) => !reason.startsWith('Kubelet'));
    return [
      ...Object.keys(metadata.annotations ?? {}).map((key) => key.split('/')[1]),
      ...Object.keys(spec),
      ...conditions.map(({ type, status }) => `${type}=${status}`),
    ].sort();
  }
  async function settlesAt(...wanted) {
    await expect.poll(traces).toEqual(wanted.sort());
    await morePolls(polls, 10);
    const before = (await node.writes({ resource: 'nodes' })).length;
    await morePolls(polls, 30);
    // A message that was held back may still follow, from each.
    expect((await node.writes({ resource: 'nodes' })).length - before).toBeLessThanOrEqual(2);
    expect(await traces()).toEqual(wanted);
  }
  const marked = ['Terminating=True', 'cordoned-for', 'drain-state', 'unschedulable'];
  const draining = [...marked, 'DrainInProgress=True', 'Drained=False'];
  const drained = [...marked, 'DrainInProgress=False', 'Drained=True'];

  await morePolls(polls);
  aws.interrupt();
  await settlesAt(...draining, 'ec2-metadata');
  azure.schedule('Terminate');
  await settlesAt(...draining, 'ec2-metadata', 'scheduled-events');
  await pod.finish();
  aws.withdraw();
  await settlesAt(...drained, 'scheduled-events');
  azure.withdraw();
  await settlesAt('Terminating=False', 'DrainInProgress=False', 'Drained=False');

  aws.interrupt();
  azure.schedule('Terminate');
  const all = [...drained, 'ec2-metadata', 'scheduled-events'].sort();
  await expect.poll(traces).toEqual(all);
  await Promise.all(agents.map(({ stop }) => stop()));
  const cleanup = (...args) =>
    runProgram(mainOf('cli'), ['cleanup', `--kubeconfig=${plane.kubeconfig}`, ...args]);
  expect((await cleanup('--dry-run')).stdout).toMatch(
    /would remove .*condition Drained.*notices of ec2-metadata, notices of scheduled-events/,
  );
  expect(await traces()).toEqual(all);
  expect(await cleanup()).toMatchObject({ code: 0, stderr: '' });
  expect(await traces()).toEqual([]);
}, 120_000);
