# Condition types and reasons. A + stands where the code puts one together.
# A word in lower case stands as the code has it, and is put out in CamelCase.

all:
  conditions:
    - Ready
    - Stalled
    - SpecValid
  reasons:
    - Ready
    - CloudUnreachable
    - Throttled
    - Unauthenticated
    - Unauthorized
    - CredentialsNotFound
    - InvalidCredentials
    - SecretUnreadable
    - IdentityUnreadable
    - AmbientCredentialsNotAllowed
    - InvalidSpec
    - Subnet+NotFound
  clusterApi:
    - InvalidConfiguration
    - WaitingForControlPlaneEndpoint
  nodeConditions:
    - Terminating
    - MaintenanceScheduled
    - RebalanceRecommended
  nodeReasons:
    - TerminationRequested
    - RebalanceRecommended
    - NoticeWithdrawn
  events:
    - Cordoned
    - Uncordoned
    - ExcludedFromLoadBalancers
    - ReturnedToLoadBalancers
    - DrainStarted
    - PodEvicted
    - EvictionRefused
    - PodDeleted
    - Drained
    - DrainIncomplete
    - Acknowledged
    - CannotBind
    - OnlyObserved
    - FailureCleared
aws:
  conditions:
    - VpcReady
    - SubnetsReady
    - SecurityGroupsReady
    - InstancesReady
    - AutoScalingGroupReady
    - LoadBalancerReady
  reasons:
    - IdentityNotFound
    - IdentityNotAllowed
    - LoadBalancerNotFound
    - Vpc+NotFound
    - SecurityGroup+NotFound
    - Instance+NotFound
    - AutoScalingGroup+NotFound
    - VpcState
    - SubnetState
    - SubnetAddressesLow
    - InstanceState
    - InstanceStatusImpaired
    - InstanceStatus
    - AutoScalingGroupBelowCapacity
    - AutoScalingGroupScalingFailed
    - AutoScalingGroupDeleting
    - LoadBalancerState
    - RegionNotEnabled
    - InvalidParameter
    - AccountBlocked
azure:
  conditions:
    - SubnetReady
    - VMSSReady
    - VirtualMachinesReady
    - LoadBalancerReady
  reasons:
    - IdentityNotFound
    - IdentityNotAllowed
    - LoadBalancer+NotFound
    - DeploymentNotFound
    - DeploymentProvisioningState
    - VMSS+NotFound
    - VirtualMachine+NotFound
    - Subnet+ProvisioningState
    - VMSS+ProvisioningState
    - VirtualMachine+ProvisioningState
    - LoadBalancer+ProvisioningState
    - VirtualMachinePowerState
    - SubscriptionNotFound
    - SubscriptionDisabled
    - MissingSubscriptionRegistration
    - WrongCloud
    - ApiVersionUnsupported
openstack:
  conditions:
    - NetworkReady
    - SubnetsReady
    - RouterReady
    - LoadBalancerReady
    - ServersReady
  reasons:
    - LoadBalancer+NotFound
    - Network+NotFound
    - router+NotFound
    - Server+NotFound
    - NetworkStatus
    - RouterStatus
    - LoadBalancerProvisioningStatus
    - Network+AdminStateDown
    - router+AdminStateDown
    - LoadBalancer+AdminStateDown
    - ServerStatus
    - Server+deleting
    - Server+soft-deleting
    - Server+powering-off
    - Server+shelving
    - AmbiguousName
    - LoadBalancer+ClientInitFailed
    - Network+ClientInitFailed
    - Compute+ClientInitFailed
    - EndpointNotAllowed
  nodeReasons:
    - reboot
    - rebuild
    - resize
    - live-migration
    - NoProviderID
    - ForeignProviderID
    - NoMachinesListed
    - MachineNotSeen
