// Lifecycle hooks, which hold an instance in a wait state until each is completed or times out.
import type { AutoScalingGroup, GroupMember, Resources } from '../cloud.ts';
import { ApiError, listParam, type Actions, type Query } from '../protocol.ts';

const MAX_INSTANCE_IDS = 50;

export interface LifecycleHook {
  name: string;
  transition: 'LAUNCHING' | 'TERMINATING';
  /** In seconds; 3600 unless given. */
  heartbeatTimeout?: number;
}

/** One hook's hold on one instance. */
export interface LifecycleAction {
  hook: LifecycleHook;
  startedAt: number;
  heartbeats: number[];
  /** CONTINUE, ABANDON or TIMEOUT, once it has ended. */
  result?: string;
}

const timeoutsOf = ({ heartbeatTimeout = 3600 }: LifecycleHook) => ({
  HeartbeatTimeout: heartbeatTimeout,
  GlobalTimeout: Math.min(100 * heartbeatTimeout, 172_800),
});

/** A group's own list leaves out its warm pool. */
export const isWarm = ({ lifecycleState = '' }: GroupMember) =>
  lifecycleState.startsWith('Warmed:');

/**
 * Gives the hooks' holds on a member. Launch hooks hold it in `Pending` and `Warmed:Pending`, and
 * termination hooks in `Terminating`, `Warmed:Terminating`, `Warmed:Pending` and `ReplacingRootVolume`.
 */
export function beginTransition(
  group: AutoScalingGroup,
  member: GroupMember,
  transition: LifecycleHook['transition'],
  state = transition === 'LAUNCHING' ? 'Pending' : 'Terminating',
): LifecycleAction[] {
  member.actions = (group.hooks ?? [])
    .filter((hook) => hook.transition === transition)
    .map((hook) => ({ hook, startedAt: Date.now(), heartbeats: [] }));
  member.lifecycleState = member.actions.length > 0 ? `${state}:Wait` : state;
  return member.actions;
}

/** Ends the holds that have timed out, and the wait when none is left. */
export function lifecycleStateOf(member: GroupMember): string {
  const { actions = [], lifecycleState = 'InService' } = member;
  for (const action of actions) {
    const { HeartbeatTimeout, GlobalTimeout } = timeoutsOf(action.hook);
    const { startedAt, heartbeats } = action;
    const lapsesAt = (heartbeats.at(-1) ?? startedAt) + HeartbeatTimeout * 1000;
    if (Date.now() >= Math.min(lapsesAt, startedAt + GlobalTimeout * 1000)) {
      action.result ??= 'TIMEOUT';
    }
  }
  if (actions.length === 0 || actions.some(({ result }) => !result)) return lifecycleState;
  return lifecycleState.replace(/:Wait$/, ':Proceed');
}

function groupOf({ params, resources }: Query): AutoScalingGroup {
  const name = params.get('AutoScalingGroupName') ?? '';
  const group = resources.autoScalingGroups.get(name);
  if (group) return group;
  throw new ApiError(400, 'ValidationError', `AutoScalingGroup name not found - ${name}`);
}

function activeAction(query: Query): LifecycleAction {
  const [id, name] = [query.params.get('InstanceId') ?? '', query.params.get('LifecycleHookName')];
  const member = groupOf(query).instances.find((one) => one.id === id);
  const isWaiting = member && lifecycleStateOf(member).endsWith(':Wait');
  const action = member?.actions?.find(({ hook, result }) => hook.name === name && !result);
  if (isWaiting && action) return action;
  const text = `No active Lifecycle Action found with instance ID ${id}`;
  throw new ApiError(400, 'ValidationError', text);
}

const membersOf = ({ autoScalingGroups }: Resources) =>
  [...autoScalingGroups].flatMap(([group, { instances }]) =>
    instances.map((member) => ({ group, member })),
  );

export const lifecycle: Actions = {
  DescribeAutoScalingInstances({ params, resources }) {
    const ids = listParam(params, 'InstanceIds.member');
    if (ids.length > MAX_INSTANCE_IDS) {
      const text = `The number of instance ids that may be passed in is limited to ${MAX_INSTANCE_IDS}`;
      throw new ApiError(400, 'ValidationError', text);
    }
    const AutoScalingInstances = membersOf(resources)
      .filter(({ member }) => ids.length === 0 || ids.includes(member.id ?? ''))
      .map(({ group, member }) => ({
        InstanceId: member.id,
        AutoScalingGroupName: group,
        LifecycleState: lifecycleStateOf(member),
      }));
    return { AutoScalingInstances };
  },

  DescribeLifecycleHooks(query) {
    const LifecycleHooks = (groupOf(query).hooks ?? []).map((hook) => ({
      LifecycleHookName: hook.name,
      LifecycleTransition: `autoscaling:EC2_INSTANCE_${hook.transition}`,
      DefaultResult: 'ABANDON',
      ...timeoutsOf(hook),
    }));
    return { LifecycleHooks };
  },

  RecordLifecycleActionHeartbeat(query) {
    activeAction(query).heartbeats.push(Date.now());
    return {};
  },

  CompleteLifecycleAction(query) {
    activeAction(query).result = query.params.get('LifecycleActionResult') ?? '';
    return {};
  },
};
