# The reasons of a check's conditions, for docs/reference. A test holds them to the source.
- reasons:
    [
      VpcNotFound,
      SecurityGroupNotFound,
      NatGatewayNotFound,
      InstanceNotFound,
      AutoScalingGroupNotFound,
      EksClusterNotFound,
    ]
  state: 'absent'
  advice: 'Wait, restore it, or correct the ID, name or `region`.'
- reasons: [VpcState<State>]
  state: 'pending'
  advice: 'Wait.'
- reasons: [NatGatewayState<State>]
  state: 'pending; degraded for `Failed`, `Deleting`, `Deleted`'
  advice: 'If degraded, make a new one, and point the routes and the check at it.'
- reasons: [SubnetState<State>]
  state: 'pending; degraded for `Unavailable`, `Failed`, `FailedInsufficientCapacity`'
  advice: 'If degraded, see AWS Health or replace the subnet.'
- reasons: [InstanceState<State>]
  state: 'pending; degraded for `Stopping`, `Stopped`, `ShuttingDown`, `Terminated`'
  advice: 'If degraded, start or replace the instances, or take them off the check.'
- reasons: [InstanceStatusImpaired]
  state: 'degraded'
  advice: 'System check: stop and start. Instance check: read the console, then reboot or replace. EBS check: look at the volumes.'
- reasons: [InstanceStatus<State>]
  state: 'changing'
  advice: 'Wait for the status checks.'
- reasons: [AutoScalingGroupBelowCapacity]
  state: 'changing'
  advice: 'If it lasts, check that `Launch` is not suspended.'
- reasons: [AutoScalingGroupScalingFailed]
  state: 'degraded, with a quota or capacity code where one fits'
  advice: "Read the quoted cause, and the group's activity history."
- reasons: [AutoScalingGroupDeleting]
  state: 'degraded'
  advice: 'Make the group again, or correct the check.'
- reasons: [LoadBalancerState<State>]
  state: 'pending; degraded for `ActiveImpaired`, `Failed`'
  advice: 'If impaired, check its subnets for free addresses. If failed, make it again.'
- reasons: [LoadBalancerTargetsLow]
  state: 'absent'
  advice: 'Add targets, or find why they fail their health checks.'
- reasons: [LoadBalancerTargetsStarting]
  state: 'changing'
  advice: 'Wait for the first health checks.'
- reasons: [EksClusterStatus<State>]
  state: 'pending; changing for `Updating`; degraded for `Failed`, `Deleting`'
  advice: 'If degraded, make it again, or correct the check.'
- reasons: [EksClusterUnhealthy, EksNodeGroupUnhealthy]
  state: 'degraded, with a code where one fits'
  advice: 'Fix the health issue that the message quotes.'
- reasons: [RegionNotEnabled]
  state: 'failed'
  advice: 'Enable the region for the account, or correct `region`.'
- reasons: [InvalidParameter]
  state: 'failed'
  advice: 'Correct the name that AWS refused.'
- reasons: [AccountBlocked]
  state: 'failed, `ERR_INFRA_DEPENDENCIES`'
  advice: 'Ask AWS Support.'
