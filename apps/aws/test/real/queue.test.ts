// The queue, on moto's SQS, SNS, EventBridge and EC2.
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { queueEvents } from '../../simulator/index.ts';
import { eventually, minutesAgo, newInstanceId, useCluster } from '../coordinator/harness.ts';
import { call, callJson, createVpc, MOTO_URL, runInstances } from './moto.ts';

const openCluster = useCluster();
const env = {
  AWS_ENDPOINT_URL: MOTO_URL,
  AWS_ACCESS_KEY_ID: 'AKIAEXAMPLE',
  AWS_SECRET_ACCESS_KEY: 'not-a-secret',
};

/** A queue, an instance with its Node, and their coordinator. */
async function setUp(...flags) {
  const cluster = await openCluster();
  const name = randomUUID();
  const { QueueUrl } = await callJson('sqs', 'CreateQueue', { QueueName: name });
  const attributes = async () =>
    (await callJson('sqs', 'GetQueueAttributes', { QueueUrl, AttributeNames: ['All'] })).Attributes;
  const subnet = await call('ec2', 'CreateSubnet', {
    VpcId: await createVpc(),
    CidrBlock: '10.0.0.0/24',
  });
  const [id] = await runInstances(subnet('subnetId')[0], 1);
  const node = cluster.nodeOf(id);
  await node.register();
  const coordinator = cluster.startWith(env, [`--queue-url=${QueueUrl}`, ...flags]);
  return {
    name,
    node,
    coordinator,
    arn: (await attributes()).QueueArn,
    send(body) {
      const MessageBody = typeof body === 'string' ? body : JSON.stringify(body);
      return callJson('sqs', 'SendMessage', { QueueUrl, MessageBody });
    },
    holds: (count) =>
      eventually(`${count} messages in the queue`, async () => {
        const all = await attributes();
        const held = [all.ApproximateNumberOfMessages, all.ApproximateNumberOfMessagesNotVisible];
        return Number(held[0]) + Number(held[1]) === count;
      }),
  };
}

test('a spot warning through an EventBridge rule drains the Node', async () => {
  const { name, arn, node, holds } = await setUp('--action=drain');
  const pod = await node.pod();
  const { source, 'detail-type': type, detail } = queueEvents.spot(node.id);
  const EventPattern = JSON.stringify({ source: [source], 'detail-type': [type] });
  await callJson('events', 'PutRule', { Name: name, EventPattern });
  await callJson('events', 'PutTargets', { Rule: name, Targets: [{ Id: 'queue', Arn: arn }] });
  const entry = { Source: source, DetailType: type, Detail: JSON.stringify(detail) };
  await callJson('events', 'PutEvents', { Entries: [entry] });

  expect((await node.becomes('True')).message).toMatch(/terminate this Spot Instance. Deadline/);
  await pod.stopping();
  await holds(0);
});

test('a rebalance recommendation through SNS drains the Node', async () => {
  const { name, arn, node, holds } = await setUp('--on-rebalance=drain');
  const pod = await node.pod({}, 'ReplicaSet');
  const [TopicArn] = (await call('sns', 'CreateTopic', { Name: name }))('TopicArn');
  await call('sns', 'Subscribe', { TopicArn, Protocol: 'sqs', Endpoint: arn });
  await call('sns', 'Publish', {
    TopicArn,
    Message: JSON.stringify(queueEvents.rebalance(node.id)),
  });

  await node.becomes('True', 'RebalanceRecommended');
  await pod.stopping();
  await holds(0);
  expect(await node.condition()).toBeUndefined();
});

test('a change of state marks the Node only if EC2 confirms it, and until it starts', async () => {
  const { node, send, holds } = await setUp();
  await send(queueEvents.stateChange(node.id, 'stopped', minutesAgo(3)));
  await holds(0);
  expect(await node.writes()).toEqual([]);

  await call('ec2', 'StopInstances', { 'InstanceId.1': node.id });
  await send(queueEvents.stateChange(node.id, 'stopping'));
  await node.becomes('True');
  await holds(0);
  await call('ec2', 'StartInstances', { 'InstanceId.1': node.id });
  await node.becomes('False');
});

test('a warning that comes twice, among what is malformed or not ours, is written once', async () => {
  const { node, send, holds, coordinator } = await setUp();
  const warning = queueEvents.capacityReservation(node.id, minutesAgo(-2));
  const others = ['<html>', queueEvents.spot(newInstanceId()), queueEvents.test()];
  for (const body of [...others, warning, warning]) await send(body);

  await holds(2);
  expect((await node.condition()).message).toContain('capacity reservation');
  expect(await node.writes()).toHaveLength(1);
  expect(coordinator.stderr()).toContain('is no event that AWS sends');
});
