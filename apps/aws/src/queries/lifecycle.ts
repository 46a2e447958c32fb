import {
  AutoScalingClient,
  CompleteLifecycleActionCommand,
  DescribeAutoScalingGroupsCommand,
  DescribeAutoScalingInstancesCommand,
  DescribeLifecycleHooksCommand,
  RecordLifecycleActionHeartbeatCommand,
} from '@aws-sdk/client-auto-scaling';
import { inChunks } from '@bellwether/core/provider';
import * as z from 'zod';
import type { Hook, Member } from '../coordinator/lifecycle.ts';
import { hasCode } from '../failures.ts';
import type { AwsAccess } from '../sdk/access.ts';
import type { Request } from '../sdk/session.ts';

export const maxInstanceIds = 50;
/** AWS would take 100, but each comes with all its instances, and a reply has a cap. */
const groupsPerCall = 20;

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

type LifecycleAction = Pick<Member, 'id' | 'group'> & { hook: Hook };

/** With the instance's ID in place of the token, so that no message has to be kept. */
const inputFor = ({ id, group, hook }: LifecycleAction) => ({
  InstanceId: id,
  AutoScalingGroupName: group,
  LifecycleHookName: hook.name,
});

/** The hook does not hold the instance: it is done, has timed out, or is not yet waited for. */
export const isInactive = (error: unknown): boolean =>
  error instanceof Error && hasCode(error.cause, 'ValidationError');

const request = <Reply>(
  operation: string,
  reply: z.ZodType<Reply>,
  send: Request<AutoScalingClient, Reply>['send'],
) => ({ action: `autoscaling:${operation}`, Client: AutoScalingClient, send, reply });

export class AutoScaling {
  constructor(private readonly aws: AwsAccess) {}

  /** But for those in warm pools. A group that does not exist is left out, and fails nothing. */
  async membersOf(groups: readonly string[], signal: AbortSignal): Promise<Member[]> {
    const found: Member[][] = [];
    for (const AutoScalingGroupNames of inChunks(groups, groupsPerCall)) {
      const pageAt = (NextToken: string | undefined) =>
        request('DescribeAutoScalingGroups', groupPage, (client, options) =>
          client.send(
            new DescribeAutoScalingGroupsCommand({ AutoScalingGroupNames, NextToken }),
            options,
          ),
        );
      found.push(await this.aws.list(pageAt, signal));
    }
    return found.flat();
  }

  /** Leaves out an instance that is in no group. */
  async members(ids: readonly string[], signal: AbortSignal): Promise<Member[]> {
    const found: Member[][] = [];
    for (const InstanceIds of inChunks(ids, maxInstanceIds)) {
      const pageAt = (NextToken: string | undefined) =>
        request('DescribeAutoScalingInstances', instancePage, (client, options) =>
          client.send(new DescribeAutoScalingInstancesCommand({ InstanceIds, NextToken }), options),
        );
      found.push(await this.aws.list(pageAt, signal));
    }
    return found.flat();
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
    return this.aws.send(request(operation, reply, send), signal);
  }
}
