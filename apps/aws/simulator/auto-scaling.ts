import { resourceId } from './cloud.ts';
import { lifecycleStateOf } from './lifecycle.ts';
import { listParam, type Actions } from './protocol.ts';

export const autoscaling: Actions = {
  DescribeAutoScalingGroups({ params, resources }) {
    const names = listParam(params, 'AutoScalingGroupNames.member');
    const AutoScalingGroups = [...resources.autoScalingGroups]
      .filter(([name]) => names.length === 0 || names.includes(name))
      .map(([name, group]) => ({
        AutoScalingGroupName: name,
        DesiredCapacity: group.desired,
        Status: group.status,
        Instances: group.instances.map((member, index) => ({
          InstanceId: member.id ?? resourceId('i', index),
          LifecycleState: lifecycleStateOf(member),
          HealthStatus: member.healthStatus ?? 'Healthy',
          WeightedCapacity: member.weight,
        })),
      }));
    return { AutoScalingGroups };
  },

  DescribeScalingActivities({ params, resources }) {
    const name = params.get('AutoScalingGroupName') ?? '';
    const Activities = (resources.autoScalingGroups.get(name)?.activities ?? [])
      .slice(0, Number(params.get('MaxRecords') ?? 100))
      .map(({ status, message }) => ({
        AutoScalingGroupName: name,
        StatusCode: status,
        StatusMessage: message,
      }));
    return { Activities };
  },
};
