# As the controllers of commit ce95b1d stored them, on a real API server.
aws:
  apiVersion: aws.bellwether.dev/v1alpha1
  kind: AWSCheck
  metadata:
    creationTimestamp: 2026-12-29T18:42:15Z
    generation: 1
    managedFields:
      - apiVersion: aws.bellwether.dev/v1alpha1
        fieldsType: FieldsV1
        fieldsV1: { f:spec: { f:autoScalingGroup: { f:minReady: {}, f:tags: { f:cluster: {}, f:role: {} } }, f:credentialsRef: { f:name: {} }, f:eksCluster: { f:tags: { f:cluster: {}, f:role: {} } }, f:instances: { f:minReady: {}, f:tags: { f:cluster: {}, f:role: {} } }, f:interval: {}, f:loadBalancer: { f:classic: {}, f:minHealthyTargets: {}, f:tags: { f:cluster: {}, f:role: {} } }, f:natGateways: { f:minReady: {}, f:tags: { f:cluster: {}, f:role: {} } }, f:region: {}, f:roleArn: {}, f:securityGroups: { f:tags: { f:cluster: {}, f:role: {} } }, f:subnets: { f:minFreeAddresses: {}, f:minReady: {}, f:tags: { f:cluster: {}, f:role: {} } }, f:vpc: { f:minReady: {}, f:tags: { f:cluster: {}, f:role: {} } } } }
        manager: testkit
        operation: Apply
        time: 2026-12-29T18:42:15Z
      - apiVersion: aws.bellwether.dev/v1alpha1
        fieldsType: FieldsV1
        fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"AutoScalingGroupReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"EksClusterReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"InstancesReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} }, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"NatGatewaysReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"SecurityGroupsReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"SubnetsReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"VpcReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} } }, f:findings: { .: {}, 'k:{"type":"AutoScalingGroupReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"EksClusterReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"InstancesReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"NatGatewaysReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"SecurityGroupsReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"SubnetsReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"VpcReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
        manager: bellwether --namespace=test-flc57
        operation: Update
        subresource: status
        time: 2026-12-29T18:42:20Z
    name: selectors
    namespace: test-flc57
    resourceVersion: '207'
    uid: 91cf2257-1e1e-4834-ae30-64b71e1f4bfc
  spec:
    autoScalingGroup:
      minReady: 3
      tags:
        cluster: prod
        role: '*'
    credentialsRef:
      name: cloud
    eksCluster:
      tags:
        cluster: prod
        role: '*'
    instances:
      minReady: 0
      tags:
        cluster: prod
        role: '*'
    interval: 1s
    loadBalancer:
      classic: true
      minHealthyTargets: 1
      tags:
        cluster: prod
        role: '*'
    natGateways:
      minReady: 2
      tags:
        cluster: prod
        role: '*'
    region: eu-west-1
    roleArn: arn:aws:iam::742852542882:role/reader
    securityGroups:
      tags:
        cluster: prod
        role: '*'
    subnets:
      minFreeAddresses: 8
      minReady: 2
      tags:
        cluster: prod
        role: '*'
    vpc:
      minReady: 1
      tags:
        cluster: prod
        role: '*'
  status:
    conditions:
      - lastTransitionTime: 2026-12-29T18:42:20Z
        message: Auto Scaling groups with tags cluster=prod, role=* not found in eu-west-1. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: AutoScalingGroupNotFound
        severity: Warning
        status: 'False'
        type: Ready
      - lastTransitionTime: 2026-12-29T18:42:20Z
        message: Auto Scaling groups with tags cluster=prod, role=* not found in eu-west-1. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: AutoScalingGroupNotFound
        severity: Warning
        status: 'False'
        type: AutoScalingGroupReady
      - lastTransitionTime: 2026-12-29T18:42:20Z
        message: There are no EKS clusters with tags cluster=prod, role=*. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: EksClusterNotFound
        severity: Warning
        status: 'False'
        type: EksClusterReady
      - lastTransitionTime: 2026-12-29T18:42:20Z
        message: 0 of 0 instances with tags cluster=prod, role=* ready.
        observedGeneration: 1
        reason: Ready
        status: 'True'
        type: InstancesReady
      - lastTransitionTime: 2026-12-29T18:42:20Z
        message: There are no classic load balancers with tags cluster=prod, role=*. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: LoadBalancerNotFound
        severity: Warning
        status: 'False'
        type: LoadBalancerReady
      - lastTransitionTime: 2026-12-29T18:42:20Z
        message: There are no NAT gateways with tags cluster=prod, role=*. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: NatGatewayNotFound
        severity: Warning
        status: 'False'
        type: NatGatewaysReady
      - lastTransitionTime: 2026-12-29T18:42:20Z
        message: There are no security groups with tags cluster=prod, role=*. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: SecurityGroupNotFound
        severity: Warning
        status: 'False'
        type: SecurityGroupsReady
      - lastTransitionTime: 2026-12-29T18:42:20Z
        message: There are no subnets with tags cluster=prod, role=*. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: SubnetNotFound
        severity: Warning
        status: 'False'
        type: SubnetsReady
      - lastTransitionTime: 2026-12-29T18:42:20Z
        message: There are no VPCs with tags cluster=prod, role=*. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: VpcNotFound
        severity: Warning
        status: 'False'
        type: VpcReady
    findings:
      - type: AutoScalingGroupReady
        verdict: pending
      - type: EksClusterReady
        verdict: pending
      - type: InstancesReady
        verdict: ready
      - type: LoadBalancerReady
        verdict: pending
      - type: NatGatewaysReady
        verdict: pending
      - type: SecurityGroupsReady
        verdict: pending
      - type: SubnetsReady
        verdict: pending
      - type: VpcReady
        verdict: pending
    lastOperation:
      description: Auto Scaling groups with tags cluster=prod, role=* not found in eu-west-1. Wait until it is made, or correct the check.
      lastUpdateTime: 2026-12-29T18:42:20Z
      progress: 13
      state: Processing
      type: Create
    observedGeneration: 1
    phase: Provisioning
azure:
  apiVersion: azure.bellwether.dev/v1alpha1
  kind: AzureCheck
  metadata:
    creationTimestamp: 2026-12-29T18:42:22Z
    generation: 1
    managedFields:
      - apiVersion: azure.bellwether.dev/v1alpha1
        fieldsType: FieldsV1
        fieldsV1: { f:spec: { f:aksCluster: { f:tags: { f:cluster: {}, f:role: {} } }, f:credentialsRef: { f:name: {} }, f:interval: {}, f:loadBalancer: { f:minReady: {}, f:tags: { f:cluster: {}, f:role: {} } }, f:quota: { f:location: {}, f:minFreeCores: {} }, f:resourceGroup: {}, f:scaleSet: { f:minReady: {}, f:tags: { f:cluster: {}, f:role: {} } }, f:subnet: { f:minFreeAddresses: {}, f:name: {}, f:virtualNetwork: {} }, f:subscriptionId: {}, f:virtualMachines: { f:minReady: {}, f:tags: { f:cluster: {}, f:role: {} } } } }
        manager: testkit
        operation: Apply
        time: 2026-12-29T18:42:22Z
      - apiVersion: azure.bellwether.dev/v1alpha1
        fieldsType: FieldsV1
        fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"AksClusterReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"QuotaReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Stalled"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} }, 'k:{"type":"SubnetReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"VMSSReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"VirtualMachinesReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} } }, f:failureMessage: {}, f:failureReason: {}, f:findings: { .: {}, 'k:{"type":"AksClusterReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"QuotaReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"SubnetReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"VMSSReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"VirtualMachinesReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastError: { .: {}, f:codes: {}, f:description: {}, f:lastUpdateTime: {} }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
        manager: bellwether --namespace=test-w9qjm
        operation: Update
        subresource: status
        time: 2026-12-29T18:42:24Z
    name: selectors
    namespace: test-w9qjm
    resourceVersion: '216'
    uid: 33a2d602-edfb-4add-b740-a46b3a42dee4
  spec:
    aksCluster:
      tags:
        cluster: prod
        role: '*'
    credentialsRef:
      name: cloud
    interval: 1s
    loadBalancer:
      minReady: 2
      tags:
        cluster: prod
        role: '*'
    quota:
      location: westeurope
      minFreeCores: 4
    resourceGroup: prod
    scaleSet:
      minReady: 3
      tags:
        cluster: prod
        role: '*'
    subnet:
      minFreeAddresses: 8
      name: nodes
      virtualNetwork: vnet
    subscriptionId: 0e48246a-74c8-4b76-9363-02f7cc6e2d0c
    virtualMachines:
      minReady: 0
      tags:
        cluster: prod
        role: '*'
  status:
    conditions:
      - lastTransitionTime: 2026-12-29T18:42:24Z
        message: 'Could not read the quota of cores in westeurope: Resource Manager answered 400 NoRegisteredProviderFound: "No registered resource provider found for location ''westeurope'' for type ''locations/usages''." Correct quota.location; "az account list-locations" has the names.'
        observedGeneration: 1
        reason: LocationNotFound
        severity: Error
        status: 'False'
        type: Ready
      - lastTransitionTime: 2026-12-29T18:42:24Z
        message: There are no AKS clusters with tags cluster=prod, role=*. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: AksClusterNotFound
        severity: Warning
        status: 'False'
        type: AksClusterReady
      - lastTransitionTime: 2026-12-29T18:42:24Z
        message: There are no load balancers with tags cluster=prod, role=*. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: LoadBalancerNotFound
        severity: Warning
        status: 'False'
        type: LoadBalancerReady
      - lastTransitionTime: 2026-12-29T18:42:24Z
        message: 'Could not read the quota of cores in westeurope: Resource Manager answered 400 NoRegisteredProviderFound: "No registered resource provider found for location ''westeurope'' for type ''locations/usages''." Correct quota.location; "az account list-locations" has the names.'
        observedGeneration: 1
        reason: LocationNotFound
        severity: Error
        status: 'False'
        type: QuotaReady
      - lastTransitionTime: 2026-12-29T18:42:24Z
        message: 'Could not read the quota of cores in westeurope: Resource Manager answered 400 NoRegisteredProviderFound: "No registered resource provider found for location ''westeurope'' for type ''locations/usages''." Correct quota.location; "az account list-locations" has the names.'
        observedGeneration: 1
        reason: LocationNotFound
        status: 'True'
        type: Stalled
      - lastTransitionTime: 2026-12-29T18:42:24Z
        message: Subnet vnet/nodes is not in resource group prod. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: SubnetNotFound
        severity: Warning
        status: 'False'
        type: SubnetReady
      - lastTransitionTime: 2026-12-29T18:42:24Z
        message: There are no scale sets with tags cluster=prod, role=*. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: VMSSNotFound
        severity: Warning
        status: 'False'
        type: VMSSReady
      - lastTransitionTime: 2026-12-29T18:42:24Z
        message: 0 of 0 virtual machines with tags cluster=prod, role=* ready.
        observedGeneration: 1
        reason: Ready
        status: 'True'
        type: VirtualMachinesReady
    failureMessage: 'Could not read the quota of cores in westeurope: Resource Manager answered 400 NoRegisteredProviderFound: "No registered resource provider found for location ''westeurope'' for type ''locations/usages''." Correct quota.location; "az account list-locations" has the names.'
    failureReason: LocationNotFound
    findings:
      - type: AksClusterReady
        verdict: pending
      - type: LoadBalancerReady
        verdict: pending
      - type: QuotaReady
        verdict: terminal
      - type: SubnetReady
        verdict: pending
      - type: VMSSReady
        verdict: pending
      - type: VirtualMachinesReady
        verdict: ready
    lastError:
      codes:
        - ERR_CONFIGURATION_PROBLEM
      description: 'Could not read the quota of cores in westeurope: Resource Manager answered 400 NoRegisteredProviderFound: "No registered resource provider found for location ''westeurope'' for type ''locations/usages''." Correct quota.location; "az account list-locations" has the names.'
      lastUpdateTime: 2026-12-29T18:42:24Z
    lastOperation:
      description: 'Could not read the quota of cores in westeurope: Resource Manager answered 400 NoRegisteredProviderFound: "No registered resource provider found for location ''westeurope'' for type ''locations/usages''." Correct quota.location; "az account list-locations" has the names.'
      lastUpdateTime: 2026-12-29T18:42:24Z
      progress: 50
      state: Error
      type: Create
    observedGeneration: 1
    phase: Failed
openstack:
  apiVersion: openstack.bellwether.dev/v1alpha1
  kind: OpenStackCheck
  metadata:
    creationTimestamp: 2026-12-29T18:43:29Z
    generation: 1
    managedFields:
      - apiVersion: openstack.bellwether.dev/v1alpha1
        fieldsType: FieldsV1
        fieldsV1: { f:spec: { f:cloud: {}, f:credentialsRef: { f:name: {} }, f:interval: {}, f:loadBalancer: { f:minHealthyTargets: {}, f:tags: {} }, f:network: { f:tags: {} }, f:quota: { f:minFreeCores: {}, f:minFreeInstances: {} }, f:router: { f:minReady: {}, f:tags: {} }, f:servers: { f:metadata: { f:cluster: {}, f:role: {} }, f:minReady: {}, f:tags: {} }, f:subnets: { f:minReady: {}, f:tags: {} } } }
        manager: testkit
        operation: Apply
        time: 2026-12-29T18:43:29Z
      - apiVersion: openstack.bellwether.dev/v1alpha1
        fieldsType: FieldsV1
        fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"NetworkReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"QuotaReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"RouterReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"ServersReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} }, 'k:{"type":"Stalled"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} }, 'k:{"type":"SubnetsReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} } }, f:failureMessage: {}, f:failureReason: {}, f:findings: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:cause: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"NetworkReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"QuotaReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"RouterReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"ServersReady"}': { .: {}, f:type: {}, f:verdict: {} }, 'k:{"type":"SubnetsReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastError: { .: {}, f:codes: {}, f:description: {}, f:lastUpdateTime: {} }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
        manager: bellwether --namespace=test-pdh97
        operation: Update
        subresource: status
        time: 2026-12-29T18:43:31Z
    name: selectors
    namespace: test-pdh97
    resourceVersion: '207'
    uid: e40675ec-bc50-4f15-bef9-6995860a84f9
  spec:
    cloud: openstack
    credentialsRef:
      name: cloud
    interval: 1s
    loadBalancer:
      minHealthyTargets: 1
      tags:
        - cluster=prod
    network:
      tags:
        - cluster=prod
    quota:
      minFreeCores: 8
      minFreeInstances: 2
    router:
      minReady: 1
      tags:
        - cluster=prod
    servers:
      metadata:
        cluster: prod
        role: '*'
      minReady: 0
      tags:
        - cluster=prod
    subnets:
      minReady: 2
      tags:
        - cluster=prod
  status:
    conditions:
      - lastTransitionTime: 2026-12-29T18:43:31Z
        message: 'Could not read load balancers with tags cluster=prod: the load-balancer client could not be made, as the catalog has no absent service. Have the service added to the catalog, correct the region or interface, or remove this section.'
        observedGeneration: 1
        reason: LoadBalancerClientInitFailed
        severity: Error
        status: 'False'
        type: Ready
      - lastTransitionTime: 2026-12-29T18:43:31Z
        message: 'Could not read load balancers with tags cluster=prod: the load-balancer client could not be made, as the catalog has no absent service. Have the service added to the catalog, correct the region or interface, or remove this section.'
        observedGeneration: 1
        reason: LoadBalancerClientInitFailed
        severity: Error
        status: 'False'
        type: LoadBalancerReady
      - lastTransitionTime: 2026-12-29T18:43:31Z
        message: There are no networks with tags cluster=prod. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: NetworkNotFound
        severity: Warning
        status: 'False'
        type: NetworkReady
      - lastTransitionTime: 2026-12-29T18:43:31Z
        message: "The project's quota has the room needed (cores: 8, instances: 2)."
        observedGeneration: 1
        reason: Ready
        status: 'True'
        type: QuotaReady
      - lastTransitionTime: 2026-12-29T18:43:31Z
        message: There are no routers with tags cluster=prod. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: RouterNotFound
        severity: Warning
        status: 'False'
        type: RouterReady
      - lastTransitionTime: 2026-12-29T18:43:31Z
        message: 0 of 0 servers with tags cluster=prod and metadata cluster=prod, role=* ready.
        observedGeneration: 1
        reason: Ready
        status: 'True'
        type: ServersReady
      - lastTransitionTime: 2026-12-29T18:43:31Z
        message: 'Could not read load balancers with tags cluster=prod: the load-balancer client could not be made, as the catalog has no absent service. Have the service added to the catalog, correct the region or interface, or remove this section.'
        observedGeneration: 1
        reason: LoadBalancerClientInitFailed
        status: 'True'
        type: Stalled
      - lastTransitionTime: 2026-12-29T18:43:31Z
        message: There are no subnets with tags cluster=prod. Wait until it is made, or correct the check.
        observedGeneration: 1
        reason: SubnetNotFound
        severity: Warning
        status: 'False'
        type: SubnetsReady
    failureMessage: 'Could not read load balancers with tags cluster=prod: the load-balancer client could not be made, as the catalog has no absent service. Have the service added to the catalog, correct the region or interface, or remove this section.'
    failureReason: LoadBalancerClientInitFailed
    findings:
      - cause: resource
        type: LoadBalancerReady
        verdict: terminal
      - type: NetworkReady
        verdict: pending
      - type: QuotaReady
        verdict: ready
      - type: RouterReady
        verdict: pending
      - type: ServersReady
        verdict: ready
      - type: SubnetsReady
        verdict: pending
    lastError:
      codes:
        - ERR_CONFIGURATION_PROBLEM
      description: 'Could not read load balancers with tags cluster=prod: the load-balancer client could not be made, as the catalog has no absent service. Have the service added to the catalog, correct the region or interface, or remove this section.'
      lastUpdateTime: 2026-12-29T18:43:31Z
    lastOperation:
      description: 'Could not read load balancers with tags cluster=prod: the load-balancer client could not be made, as the catalog has no absent service. Have the service added to the catalog, correct the region or interface, or remove this section.'
      lastUpdateTime: 2026-12-29T18:43:31Z
      progress: 50
      state: Error
      type: Create
    observedGeneration: 1
    phase: Failed
