import type { Cluster, Notice } from '@bellwether/core/provider';
import { isRunning, type Instance } from '../instance.ts';
import type { AwsAccess } from '../sdk/access.ts';
import { describeInstances, instancesInStates } from '../sdk/ec2.ts';
import type { TrackerOptions } from './tracker.ts';

export const downStates = ['stopping', 'stopped', 'shutting-down', 'terminated'];

/** Undefined leaves things as they are: for a state that is new to us, or an instance long gone. */
export function stateNotices(
  instance: Instance | undefined,
  isNodeReady: boolean,
): Notice[] | undefined {
  if (isRunning(instance, isNodeReady)) return [];
  if (!instance || !downStates.includes(instance.state)) return undefined;
  const description = `EC2 says that this instance is ${instance.state.replace('-', ' ')}.`;
  return [{ kind: 'termination', id: 'instance-state', type: instance.state, description }];
}

export const readInstanceStates =
  (aws: AwsAccess, cluster: Cluster): TrackerOptions['read'] =>
  async (question, signal) => {
    const down = question.surveys ? await instancesInStates(aws, downStates, signal) : [];
    const ours = down.filter(({ id, state }) => downStates.includes(state) && cluster.machine(id));
    const ids = [...new Set([...question.ids, ...ours.map(({ id }) => id)])];
    const instances = await describeInstances(aws, ids, signal);
    const noticesOf = (id: string) =>
      stateNotices(instances.get(id), cluster.machine(id)?.isReady ?? false) ??
      question.noticesOf(id);
    return new Map(ids.map((id) => [id, noticesOf(id)]));
  };
