import {
  AutoScalingClient,
  CompleteLifecycleActionCommand,
  DescribeAutoScalingGroupsCommand,
  DescribeAutoScalingInstancesCommand,
  DescribeLifecycleHooksCommand,
  RecordLifecycleActionHeartbeatCommand,
} from '@aws-sdk/client-auto-scaling';
import * as z from 'zod';
import type { Request } from '../../sdk/session.ts';
import type { Hook, Member } from '../hooks/lifecycle.ts';
import { inChunks } from '../../queries/pages.ts';
import type { AwsAccess } from './access.ts';
import { allPages } from './pages.ts';

const maxInstanceIds = 50;

const paged = z.object({ NextToken: z.string().optional() });
const inGroup = z.object({ AutoScalingGroupName: z.string() });
const instance = z.object({ InstanceId: z.string(), LifecycleState: z.string() });

const memberOf = (group: z.infer<typeof inGroup>, found: z.infer<typeof instance>): Member => ({
  id: found.InstanceId,
  group: group.AutoScalingGroupName,
  state: found.LifecycleState,
});

const groupPage = paged
  .extend({
    AutoScalingGroups: z.array(inGroup.extend({ Instances: z.array(instance).default([]) })),
  })
  .transform(({ NextToken, AutoScalingGroups }) => ({
    next: NextToken,
    items: AutoScalingGroups.flatMap((group) => group.Instances.map((one) => memberOf(group, one))),
  }));

const instancePage = paged
  .extend({ AutoScalingInstances: z.array(instance.extend(inGroup.shape)) })
  .transform(({ NextToken, AutoScalingInstances }) => ({
    next: NextToken,
    items: AutoScalingInstances.map((one) => memberOf(one, one)),
  }));

const hook = z
  .object({
    LifecycleHookName: z.string(),
    LifecycleTransition: z.string(),
    HeartbeatTimeout: z.int().positive(),
    GlobalTimeout: z.int().positive(),
  })
  .transform((found): Hook => ({
    name: found.LifecycleHookName,
    transition: found.LifecycleTransition.endsWith('_LAUNCHING') ? 'launch' : 'termination',
    heartbeatTimeoutMs: found.HeartbeatTimeout * 1000,
    globalTimeoutMs: found.GlobalTimeout * 1000,
  }));

/** These replies are empty, so only AWS's request ID tells one from a proxy's page. */
const accepted = z.object({ $metadata: z.object({ requestId: z.string() }) });

export interface LifecycleAction {
  id: string;
  group: string;
  hook: string;
}

/** With the instance's ID in place of the token, so that no message has to be kept. */
const inputFor = ({ id, group, hook }: LifecycleAction) => ({
  InstanceId: id,
  AutoScalingGroupName: group,
  LifecycleHookName: hook,
});

export class AutoScaling {
  constructor(private readonly aws: AwsAccess) {}

  /** The instances of every group in the region, but for those in warm pools. */
  allMembers(signal: AbortSignal): Promise<Member[]> {
    return allPages((NextToken) => {
      const command = new DescribeAutoScalingGroupsCommand({ MaxRecords: 100, NextToken });
      return this.#send('DescribeAutoScalingGroups', groupPage, signal, (client, options) =>
        client.send(command, options),
      );
    });
  }

  /** Leaves out an instance that is in no group. */
  async members(ids: readonly string[], signal: AbortSignal): Promise<Member[]> {
    const found: Member[] = [];
    for (const InstanceIds of inChunks(ids, maxInstanceIds)) {
      const members = await allPages((NextToken) => {
        const command = new DescribeAutoScalingInstancesCommand({ InstanceIds, NextToken });
        return this.#send('DescribeAutoScalingInstances', instancePage, signal, (client, options) =>
          client.send(command, options),
        );
      });
      found.push(...members);
    }
    return found;
  }

  hooksOf(group: string, signal: AbortSignal): Promise<Hook[]> {
    const command = new DescribeLifecycleHooksCommand({ AutoScalingGroupName: group });
    const reply = z
      .object({ LifecycleHooks: z.array(hook) })
      .transform((all) => all.LifecycleHooks);
    return this.#send('DescribeLifecycleHooks', reply, signal, (client, options) =>
      client.send(command, options),
    );
  }

  async heartbeat(action: LifecycleAction, signal: AbortSignal): Promise<void> {
    const command = new RecordLifecycleActionHeartbeatCommand(inputFor(action));
    await this.#send('RecordLifecycleActionHeartbeat', accepted, signal, (client, options) =>
      client.send(command, options),
    );
  }

  /** Never ABANDON, which would cut other hooks short. */
  async complete(action: LifecycleAction, signal: AbortSignal): Promise<void> {
    const input = { ...inputFor(action), LifecycleActionResult: 'CONTINUE' };
    await this.#send('CompleteLifecycleAction', accepted, signal, (client, options) =>
      client.send(new CompleteLifecycleActionCommand(input), options),
    );
  }

  #send<Reply>(
    operation: string,
    reply: z.ZodType<Reply>,
    signal: AbortSignal,
    send: Request<AutoScalingClient, Reply>['send'],
  ): Promise<Reply> {
    const action = `autoscaling:${operation}`;
    return this.aws.send({ action, Client: AutoScalingClient, send, reply }, signal);
  }
}
