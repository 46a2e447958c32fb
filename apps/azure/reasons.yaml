# The reasons of a check's conditions, for docs/reference. A test holds them to the source.
- reasons: [DeploymentNotFound]
  state: 'pending'
  advice: 'Wait until the deployment starts, or correct its name.'
- reasons: [DeploymentProvisioningState<State>]
  state: 'pending; degraded for `Failed`, `Canceled`, with a code where one fits'
  advice: 'If degraded, fix the cause in the message, then deploy again.'
- reasons: [VMSSNotFound]
  state: 'pending; degraded after a succeeded deployment. With `tags`, absent'
  advice: 'Wait, deploy it again, or correct the check.'
- reasons: [VirtualMachineNotFound]
  state: 'absent'
  advice: 'Wait, restore it, or correct the check.'
- reasons:
    [
      SubnetProvisioningState<State>,
      VMSSProvisioningState<State>,
      VirtualMachineProvisioningState<State>,
      LoadBalancerProvisioningState<State>,
    ]
  state: 'pending; changing for `Updating`; degraded for `Failed`'
  advice: 'If degraded, find the cause in its activity log, then apply it again.'
- reasons: [VirtualMachinePowerState<State>]
  state: 'changing; degraded for `Stopping`, `Stopped`, `Deallocating`, `Deallocated`, `Hibernated`'
  advice: 'If degraded, start the machines, or take them off the check.'
- reasons: [VMSSInstanceNotFound, AksClusterNotFound]
  state: 'absent'
  advice: 'Wait, scale up or restore it, or correct the check.'
- reasons: [SubnetUsageUnknown]
  state: "changing; failed for a gateway's subnet"
  advice: 'If failed, remove `minFreeAddresses`.'
- reasons: [AksClusterProvisioningState<State>]
  state: 'pending; degraded for `Failed`, `Canceled`'
  advice: 'If degraded, find the cause in its activity log, then run `az aks update`.'
- reasons: [AksPoolProvisioningState<State>]
  state: 'degraded, for `Failed`, `Canceled`'
  advice: 'Find the cause in the activity log, then run `az aks nodepool update`.'
- reasons: [AksClusterStopped]
  state: 'degraded'
  advice: 'Start it.'
- reasons: [LocationNotFound]
  state: 'failed'
  advice: 'Correct `quota.location`.'
- reasons: [SubscriptionNotFound]
  state: 'failed'
  advice: 'Correct `subscriptionId`, or give the principal a role in that subscription.'
- reasons: [SubscriptionDisabled]
  state: 'failed'
  advice: 'Enable the subscription again.'
- reasons: [MissingSubscriptionRegistration]
  state: 'failed'
  advice: 'Register the resource provider with `az provider register`.'
- reasons: [WrongCloud, ApiVersionUnsupported]
  state: 'failed'
  advice: "Set `--cloud` or `--arm-endpoint` to the tenant's cloud, which must have the API version in use."
- reasons: [QuotaExceeded]
  state: 'degraded, `ERR_INFRA_QUOTA_EXCEEDED`'
  advice: 'Have the quota raised, or delete machines.'
