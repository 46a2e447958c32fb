import type { Cluster, Notice, Question } from '@bellwether/core/provider';
import type { Ec2 } from '../../queries/fleet.ts';
import { isRunning, type Instance } from '../instance.ts';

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
  (ec2: Pick<Ec2, 'instances'>, cluster: Cluster) =>
  async (question: Question, signal: AbortSignal) => {
    const { ids } = question;
    const instances = await ec2.instances(ids, signal);
    const noticesOf = (id: string) =>
      stateNotices(instances.get(id), cluster.machine(id)?.isReady ?? false) ??
      question.noticesOf(id);
    return new Map(ids.map((id) => [id, noticesOf(id)]));
  };
