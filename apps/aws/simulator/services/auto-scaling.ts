import { resourceId } from '../cloud.ts';
import { filterOf } from './filters.ts';
import { isWarm, lifecycleStateOf } from './lifecycle.ts';
import { ApiError, listParam, pageOf, tagsOf, type Actions } from '../protocol.ts';

export const autoscaling: Actions = {
  DescribeAutoScalingGroups({ params, resources, pageSize }) {
    const names = listParam(params, 'AutoScalingGroupNames.member');
    const most = Number(params.get('MaxRecords') ?? 50);
    if (names.length > most) {
      const text = `The number of group names that may be passed in is limited to ${most}`;
      throw new ApiError(400, 'ValidationError', text);
    }
    const matches = filterOf(params, 'autoscaling');
    const found = [...resources.autoScalingGroups].filter(
      ([name, group]) => (names.length === 0 || names.includes(name)) && matches(name, group),
    );
    const { page, next } = pageOf(found, params.get('NextToken'), Math.min(most, pageSize));
    const AutoScalingGroups = page.map(([name, group]) => ({
      AutoScalingGroupName: name,
      DesiredCapacity: group.desired,
      Status: group.status,
      Tags: tagsOf(group),
      SuspendedProcesses: (group.suspended ?? []).map((ProcessName) => ({ ProcessName })),
      Instances: group.instances
        .filter((member) => !isWarm(member))
        .map((member, index) => ({
          InstanceId: member.id ?? resourceId('i', index),
          LifecycleState: lifecycleStateOf(member),
          HealthStatus: member.healthStatus ?? 'Healthy',
          WeightedCapacity: member.weight,
        })),
    }));
    return { AutoScalingGroups, NextToken: next };
  },

  DescribeScalingActivities({ params, resources }) {
    const name = params.get('AutoScalingGroupName') ?? '';
    const Activities = (resources.autoScalingGroups.get(name)?.activities ?? [])
      .slice(0, Number(params.get('MaxRecords') ?? 100))
      .map(({ status, message, description = 'Launching a new EC2 instance' }) => ({
        Description: description,
        AutoScalingGroupName: name,
        StatusCode: status,
        StatusMessage: message,
      }));
    return { Activities };
  },
};
