checks:
  Degraded:
    apiVersion: azure.bellwether.dev/v1alpha1
    kind: AzureCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:42Z
      generation: 1
      managedFields:
        - apiVersion: azure.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:credentialsRef: { f:name: {} }, f:interval: {}, f:loadBalancer: { f:name: {} }, f:resourceGroup: {}, f:subscriptionId: {} } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:42Z
        - apiVersion: azure.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} } }, f:findings: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastError: { .: {}, f:description: {}, f:lastUpdateTime: {} }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:44Z
      name: degraded
      namespace: test-tzrhd
      resourceVersion: '268'
      uid: e9461235-4501-4d51-ba1e-a2f848a43227
    spec:
      credentialsRef:
        name: cloud
      interval: 1s
      loadBalancer:
        name: front
      resourceGroup: prod
      subscriptionId: 175edb44-29e7-4588-89e8-f9635ae41a91
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: Load balancer front is not in resource group prod. Restore it, or correct the check.
          observedGeneration: 1
          reason: LoadBalancerNotFound
          severity: Error
          status: 'False'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: Load balancer front is not in resource group prod. Restore it, or correct the check.
          observedGeneration: 1
          reason: LoadBalancerNotFound
          severity: Error
          status: 'False'
          type: LoadBalancerReady
      findings:
        - type: LoadBalancerReady
          verdict: degraded
      lastError:
        description: Load balancer front is not in resource group prod. Restore it, or correct the check.
        lastUpdateTime: 2026-12-26T10:18:44Z
      lastOperation:
        description: Load balancer front is not in resource group prod. Restore it, or correct the check.
        lastUpdateTime: 2026-12-26T10:18:44Z
        progress: 50
        state: Error
        type: Reconcile
      observedGeneration: 1
      phase: Degraded
  Failed:
    apiVersion: azure.bellwether.dev/v1alpha1
    kind: AzureCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:42Z
      generation: 1
      managedFields:
        - apiVersion: azure.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:credentialsRef: { f:name: {} }, f:interval: {}, f:loadBalancer: { f:name: {} }, f:resourceGroup: {}, f:subscriptionId: {} } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:42Z
        - apiVersion: azure.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Stalled"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} } }, f:failureMessage: {}, f:failureReason: {}, f:findings: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastError: { .: {}, f:codes: {}, f:description: {}, f:lastUpdateTime: {} }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:44Z
      name: failed
      namespace: test-4dv6n
      resourceVersion: '265'
      uid: 3ac86a83-4450-4514-abac-c7c933e20606
    spec:
      credentialsRef:
        name: cloud
      interval: 1s
      loadBalancer:
        name: front
      resourceGroup: prod
      subscriptionId: 12a05878-0ad9-4179-abe6-4cd4a8a73266
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: 'Could not read load balancer front: Resource Manager answered 403 AuthorizationFailed: "The client ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' with object id ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' does not have authorization to perform action ''Microsoft.Network/loadBalancers/read'' over scope ''/subscriptions/12a05878-0ad9-4179-abe6-4cd4a8a73266/resourceGroups/prod/providers/Microsoft.Network/loadBalancers/front'' or the scope is invalid. If access was recently granted, please refresh your credentials." Give the principal the Reader role on the resource group; it can take 10 minutes to apply.'
          observedGeneration: 1
          reason: Unauthorized
          severity: Error
          status: 'False'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: 'Could not read load balancer front: Resource Manager answered 403 AuthorizationFailed: "The client ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' with object id ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' does not have authorization to perform action ''Microsoft.Network/loadBalancers/read'' over scope ''/subscriptions/12a05878-0ad9-4179-abe6-4cd4a8a73266/resourceGroups/prod/providers/Microsoft.Network/loadBalancers/front'' or the scope is invalid. If access was recently granted, please refresh your credentials." Give the principal the Reader role on the resource group; it can take 10 minutes to apply.'
          observedGeneration: 1
          reason: Unauthorized
          severity: Error
          status: 'False'
          type: LoadBalancerReady
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: 'Could not read load balancer front: Resource Manager answered 403 AuthorizationFailed: "The client ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' with object id ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' does not have authorization to perform action ''Microsoft.Network/loadBalancers/read'' over scope ''/subscriptions/12a05878-0ad9-4179-abe6-4cd4a8a73266/resourceGroups/prod/providers/Microsoft.Network/loadBalancers/front'' or the scope is invalid. If access was recently granted, please refresh your credentials." Give the principal the Reader role on the resource group; it can take 10 minutes to apply.'
          observedGeneration: 1
          reason: Unauthorized
          status: 'True'
          type: Stalled
      failureMessage: 'Could not read load balancer front: Resource Manager answered 403 AuthorizationFailed: "The client ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' with object id ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' does not have authorization to perform action ''Microsoft.Network/loadBalancers/read'' over scope ''/subscriptions/12a05878-0ad9-4179-abe6-4cd4a8a73266/resourceGroups/prod/providers/Microsoft.Network/loadBalancers/front'' or the scope is invalid. If access was recently granted, please refresh your credentials." Give the principal the Reader role on the resource group; it can take 10 minutes to apply.'
      failureReason: Unauthorized
      findings:
        - type: LoadBalancerReady
          verdict: terminal
      lastError:
        codes:
          - ERR_INFRA_UNAUTHORIZED
        description: 'Could not read load balancer front: Resource Manager answered 403 AuthorizationFailed: "The client ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' with object id ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' does not have authorization to perform action ''Microsoft.Network/loadBalancers/read'' over scope ''/subscriptions/12a05878-0ad9-4179-abe6-4cd4a8a73266/resourceGroups/prod/providers/Microsoft.Network/loadBalancers/front'' or the scope is invalid. If access was recently granted, please refresh your credentials." Give the principal the Reader role on the resource group; it can take 10 minutes to apply.'
        lastUpdateTime: 2026-12-26T10:18:44Z
      lastOperation:
        description: 'Could not read load balancer front: Resource Manager answered 403 AuthorizationFailed: "The client ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' with object id ''69ef63f0-ad4a-4af5-aa6a-ba7f9b561073'' does not have authorization to perform action ''Microsoft.Network/loadBalancers/read'' over scope ''/subscriptions/12a05878-0ad9-4179-abe6-4cd4a8a73266/resourceGroups/prod/providers/Microsoft.Network/loadBalancers/front'' or the scope is invalid. If access was recently granted, please refresh your credentials." Give the principal the Reader role on the resource group; it can take 10 minutes to apply.'
        lastUpdateTime: 2026-12-26T10:18:44Z
        progress: 50
        state: Error
        type: Create
      observedGeneration: 1
      phase: Failed
  Provisioned:
    apiVersion: azure.bellwether.dev/v1alpha1
    kind: AzureCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:42Z
      generation: 1
      managedFields:
        - apiVersion: azure.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:credentialsRef: { f:name: {} }, f:interval: {}, f:loadBalancer: { f:name: {} }, f:resourceGroup: {}, f:subscriptionId: {} } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:42Z
        - apiVersion: azure.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} } }, f:findings: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:44Z
      name: provisioned
      namespace: test-pnwz4
      resourceVersion: '262'
      uid: f4bdb7b0-fb3a-4a96-a461-4a18f73aedcf
    spec:
      credentialsRef:
        name: cloud
      interval: 1s
      loadBalancer:
        name: front
      resourceGroup: prod
      subscriptionId: 12604037-b1ae-4535-8aa5-9d208b348635
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: Every resource is ready.
          observedGeneration: 1
          reason: Ready
          status: 'True'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: Load balancer front is provisioned.
          observedGeneration: 1
          reason: Ready
          status: 'True'
          type: LoadBalancerReady
      findings:
        - type: LoadBalancerReady
          verdict: ready
      lastOperation:
        description: Every resource is ready.
        lastUpdateTime: 2026-12-26T10:18:44Z
        progress: 100
        state: Succeeded
        type: Reconcile
      observedGeneration: 1
      phase: Provisioned
  Provisioning:
    apiVersion: azure.bellwether.dev/v1alpha1
    kind: AzureCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:42Z
      generation: 1
      managedFields:
        - apiVersion: azure.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:credentialsRef: { f:name: {} }, f:interval: {}, f:loadBalancer: { f:name: {} }, f:resourceGroup: {}, f:subscriptionId: {} } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:42Z
        - apiVersion: azure.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} } }, f:findings: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:44Z
      name: provisioning
      namespace: test-gwgqw
      resourceVersion: '264'
      uid: 97e97804-0457-44aa-84fd-0ece37ce63a2
    spec:
      credentialsRef:
        name: cloud
      interval: 1s
      loadBalancer:
        name: front
      resourceGroup: prod
      subscriptionId: 23dec09c-d758-4e1e-8311-dcd92df4fe67
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: Load balancer front is not in resource group prod. Wait until it is made, or correct the check.
          observedGeneration: 1
          reason: LoadBalancerNotFound
          severity: Warning
          status: 'False'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: Load balancer front is not in resource group prod. Wait until it is made, or correct the check.
          observedGeneration: 1
          reason: LoadBalancerNotFound
          severity: Warning
          status: 'False'
          type: LoadBalancerReady
      findings:
        - type: LoadBalancerReady
          verdict: pending
      lastOperation:
        description: Load balancer front is not in resource group prod. Wait until it is made, or correct the check.
        lastUpdateTime: 2026-12-26T10:18:44Z
        progress: 1
        state: Processing
        type: Create
      observedGeneration: 1
      phase: Provisioning
nodes:
  Terminating:
    kind: Node
    apiVersion: v1
    metadata:
      name: node-2663f350
      uid: 787d9e7d-ec17-4ad3-8fe6-d49cd8735b07
      resourceVersion: '279'
      creationTimestamp: 2026-12-26T10:18:44Z
      labels:
        kubernetes.io/hostname: node-2663f350
        node.kubernetes.io/exclude-from-external-load-balancers: 'true'
      annotations:
        bellwether.dev/cordoned-for: Terminating
      managedFields:
        - manager: kubelet
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:44Z
          fieldsType: FieldsV1
          fieldsV1: { f:metadata: { f:labels: { .: {}, f:kubernetes.io/hostname: {} } }, f:spec: { f:providerID: {} } }
        - manager: bellwether
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:45Z
          fieldsType: FieldsV1
          fieldsV1: { f:metadata: { f:annotations: { .: {}, f:bellwether.dev/cordoned-for: {} }, f:labels: { f:node.kubernetes.io/exclude-from-external-load-balancers: {} } }, f:spec: { f:unschedulable: {} } }
        - manager: bellwether
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:45Z
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { 'k:{"type":"Terminating"}': { .: {}, f:lastHeartbeatTime: {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {} } } } }
          subresource: status
    spec:
      providerID: azure:///subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachineScaleSets/pool/virtualMachines/3
      unschedulable: true
    status:
      conditions:
        - type: Terminating
          status: 'True'
          lastHeartbeatTime: 2026-12-26T10:18:45Z
          lastTransitionTime: 2026-12-26T10:18:45Z
          reason: TerminationRequested
          message: 'Azure will delete this VM (Terminate event 486760B5-F2AB-444B-95B1-6D8931CA8DC4). Deadline: 2026-12-26T10:23:45Z.'
        - type: MemoryPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:44Z
          lastTransitionTime: 2026-12-26T10:18:44Z
          reason: KubeletHasSufficientMemory
          message: kubelet has sufficient memory available
        - type: DiskPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:44Z
          lastTransitionTime: 2026-12-26T10:18:44Z
          reason: KubeletHasNoDiskPressure
          message: kubelet has no disk pressure
        - type: PIDPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:44Z
          lastTransitionTime: 2026-12-26T10:18:44Z
          reason: KubeletHasSufficientPID
          message: kubelet has sufficient PID available
        - type: Ready
          status: 'True'
          lastHeartbeatTime: 2026-12-26T10:18:44Z
          lastTransitionTime: 2026-12-26T10:18:44Z
          reason: KubeletReady
          message: kubelet is posting ready status
      daemonEndpoints: { kubeletEndpoint: { Port: 0 } }
      nodeInfo: { machineID: '', systemUUID: '', bootID: '', kernelVersion: '', osImage: '', containerRuntimeVersion: '', kubeletVersion: '', kubeProxyVersion: '', operatingSystem: '', architecture: '' }
  MaintenanceScheduled:
    kind: Node
    apiVersion: v1
    metadata:
      name: node-0584c28d
      uid: b55ff98e-51a8-429f-a613-07f0da9a0fd5
      resourceVersion: '306'
      creationTimestamp: 2026-12-26T10:18:46Z
      labels:
        kubernetes.io/hostname: node-0584c28d
      annotations:
        bellwether.dev/cordoned-for: MaintenanceScheduled
      managedFields:
        - manager: kubelet
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:46Z
          fieldsType: FieldsV1
          fieldsV1: { f:metadata: { f:labels: { .: {}, f:kubernetes.io/hostname: {} } }, f:spec: { f:providerID: {} } }
        - manager: bellwether
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:47Z
          fieldsType: FieldsV1
          fieldsV1: { f:metadata: { f:annotations: { .: {}, f:bellwether.dev/cordoned-for: {} } }, f:spec: { f:unschedulable: {} } }
        - manager: bellwether
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:47Z
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { 'k:{"type":"MaintenanceScheduled"}': { .: {}, f:lastHeartbeatTime: {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {} } } } }
          subresource: status
    spec:
      providerID: azure:///subscriptions/s/resourceGroups/g/providers/Microsoft.Compute/virtualMachineScaleSets/pool/virtualMachines/3
      unschedulable: true
    status:
      conditions:
        - type: MaintenanceScheduled
          status: 'True'
          lastHeartbeatTime: 2026-12-26T10:18:47Z
          lastTransitionTime: 2026-12-26T10:18:47Z
          reason: Redeploy
          message: 'Azure will move this VM to another host (Redeploy event 4AF2054B-5539-456D-88DE-0724CD73083B). Deadline: 2026-12-26T10:28:47Z.'
        - type: MemoryPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:46Z
          lastTransitionTime: 2026-12-26T10:18:46Z
          reason: KubeletHasSufficientMemory
          message: kubelet has sufficient memory available
        - type: DiskPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:46Z
          lastTransitionTime: 2026-12-26T10:18:46Z
          reason: KubeletHasNoDiskPressure
          message: kubelet has no disk pressure
        - type: PIDPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:46Z
          lastTransitionTime: 2026-12-26T10:18:46Z
          reason: KubeletHasSufficientPID
          message: kubelet has sufficient PID available
        - type: Ready
          status: 'True'
          lastHeartbeatTime: 2026-12-26T10:18:46Z
          lastTransitionTime: 2026-12-26T10:18:46Z
          reason: KubeletReady
          message: kubelet is posting ready status
      daemonEndpoints: { kubeletEndpoint: { Port: 0 } }
      nodeInfo: { machineID: '', systemUUID: '', bootID: '', kernelVersion: '', osImage: '', containerRuntimeVersion: '', kubeletVersion: '', kubeProxyVersion: '', operatingSystem: '', architecture: '' }
