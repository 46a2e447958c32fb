checks:
  Degraded:
    apiVersion: openstack.bellwether.dev/v1alpha1
    kind: OpenStackCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:43Z
      generation: 1
      managedFields:
        - apiVersion: openstack.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:cloud: {}, f:credentialsRef: { f:name: {} }, f:interval: {}, f:loadBalancer: { f:id: {} } } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:43Z
        - apiVersion: openstack.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} } }, f:findings: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastError: { .: {}, f:description: {}, f:lastUpdateTime: {} }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:45Z
      name: degraded
      namespace: test-vqcxq
      resourceVersion: '271'
      uid: bd13ca26-05a4-42bd-839c-3050990805ed
    spec:
      cloud: openstack
      credentialsRef:
        name: cloud
      interval: 1s
      loadBalancer:
        id: 511ad075-48df-483e-a8e9-d0ee14d51d17
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:45Z
          message: Load balancer 511ad075-48df-483e-a8e9-d0ee14d51d17 was not found. Restore it, or correct the check.
          observedGeneration: 1
          reason: LoadBalancerNotFound
          severity: Error
          status: 'False'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:45Z
          message: Load balancer 511ad075-48df-483e-a8e9-d0ee14d51d17 was not found. Restore it, or correct the check.
          observedGeneration: 1
          reason: LoadBalancerNotFound
          severity: Error
          status: 'False'
          type: LoadBalancerReady
      findings:
        - type: LoadBalancerReady
          verdict: degraded
      lastError:
        description: Load balancer 511ad075-48df-483e-a8e9-d0ee14d51d17 was not found. Restore it, or correct the check.
        lastUpdateTime: 2026-12-26T10:18:45Z
      lastOperation:
        description: Load balancer 511ad075-48df-483e-a8e9-d0ee14d51d17 was not found. Restore it, or correct the check.
        lastUpdateTime: 2026-12-26T10:18:45Z
        progress: 50
        state: Error
        type: Reconcile
      observedGeneration: 1
      phase: Degraded
  Failed:
    apiVersion: openstack.bellwether.dev/v1alpha1
    kind: OpenStackCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:43Z
      generation: 1
      managedFields:
        - apiVersion: openstack.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:cloud: {}, f:credentialsRef: { f:name: {} }, f:interval: {}, f:loadBalancer: { f:id: {} } } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:43Z
        - apiVersion: openstack.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Stalled"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} } }, f:failureMessage: {}, f:failureReason: {}, f:findings: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastError: { .: {}, f:codes: {}, f:description: {}, f:lastUpdateTime: {} }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:44Z
      name: failed
      namespace: test-t2qmt
      resourceVersion: '259'
      uid: 80e6e1ca-1cce-44bf-80ff-58efde1cab27
    spec:
      cloud: openstack
      credentialsRef:
        name: cloud
      interval: 1s
      loadBalancer:
        id: 8acee19d-e9eb-489f-8984-9443bb934feb
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: 'Could not read load balancer 8acee19d-e9eb-489f-8984-9443bb934feb: Octavia answered 403: "Policy does not allow this request to be performed." Give the user the load-balancer_observer role on the project.'
          observedGeneration: 1
          reason: Unauthorized
          severity: Error
          status: 'False'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: 'Could not read load balancer 8acee19d-e9eb-489f-8984-9443bb934feb: Octavia answered 403: "Policy does not allow this request to be performed." Give the user the load-balancer_observer role on the project.'
          observedGeneration: 1
          reason: Unauthorized
          severity: Error
          status: 'False'
          type: LoadBalancerReady
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: 'Could not read load balancer 8acee19d-e9eb-489f-8984-9443bb934feb: Octavia answered 403: "Policy does not allow this request to be performed." Give the user the load-balancer_observer role on the project.'
          observedGeneration: 1
          reason: Unauthorized
          status: 'True'
          type: Stalled
      failureMessage: 'Could not read load balancer 8acee19d-e9eb-489f-8984-9443bb934feb: Octavia answered 403: "Policy does not allow this request to be performed." Give the user the load-balancer_observer role on the project.'
      failureReason: Unauthorized
      findings:
        - type: LoadBalancerReady
          verdict: terminal
      lastError:
        codes:
          - ERR_INFRA_UNAUTHORIZED
        description: 'Could not read load balancer 8acee19d-e9eb-489f-8984-9443bb934feb: Octavia answered 403: "Policy does not allow this request to be performed." Give the user the load-balancer_observer role on the project.'
        lastUpdateTime: 2026-12-26T10:18:44Z
      lastOperation:
        description: 'Could not read load balancer 8acee19d-e9eb-489f-8984-9443bb934feb: Octavia answered 403: "Policy does not allow this request to be performed." Give the user the load-balancer_observer role on the project.'
        lastUpdateTime: 2026-12-26T10:18:44Z
        progress: 50
        state: Error
        type: Create
      observedGeneration: 1
      phase: Failed
  Provisioned:
    apiVersion: openstack.bellwether.dev/v1alpha1
    kind: OpenStackCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:43Z
      generation: 1
      managedFields:
        - apiVersion: openstack.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:cloud: {}, f:credentialsRef: { f:name: {} }, f:interval: {}, f:loadBalancer: { f:id: {} } } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:43Z
        - apiVersion: openstack.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} } }, f:findings: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:44Z
      name: provisioned
      namespace: test-fvjkp
      resourceVersion: '255'
      uid: 6ed7c6cf-d9ec-44cd-80b1-a17d76a668b1
    spec:
      cloud: openstack
      credentialsRef:
        name: cloud
      interval: 1s
      loadBalancer:
        id: 8cba1f3c-7040-45d2-9b37-4fda6ca95670
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: Every resource is ready.
          observedGeneration: 1
          reason: Ready
          status: 'True'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: Load balancer 8cba1f3c-7040-45d2-9b37-4fda6ca95670 is ACTIVE.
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
    apiVersion: openstack.bellwether.dev/v1alpha1
    kind: OpenStackCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:43Z
      generation: 1
      managedFields:
        - apiVersion: openstack.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:cloud: {}, f:credentialsRef: { f:name: {} }, f:interval: {}, f:loadBalancer: { f:id: {} } } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:43Z
        - apiVersion: openstack.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} } }, f:findings: { .: {}, 'k:{"type":"LoadBalancerReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:44Z
      name: provisioning
      namespace: test-jq8df
      resourceVersion: '258'
      uid: e488a62b-2974-4a9c-b89d-dbf20e1a02a3
    spec:
      cloud: openstack
      credentialsRef:
        name: cloud
      interval: 1s
      loadBalancer:
        id: 69ad2c7e-1a90-4017-b087-982dab59b8f5
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: Load balancer 69ad2c7e-1a90-4017-b087-982dab59b8f5 was not found. Wait until it is made, or correct the check.
          observedGeneration: 1
          reason: LoadBalancerNotFound
          severity: Warning
          status: 'False'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:44Z
          message: Load balancer 69ad2c7e-1a90-4017-b087-982dab59b8f5 was not found. Wait until it is made, or correct the check.
          observedGeneration: 1
          reason: LoadBalancerNotFound
          severity: Warning
          status: 'False'
          type: LoadBalancerReady
      findings:
        - type: LoadBalancerReady
          verdict: pending
      lastOperation:
        description: Load balancer 69ad2c7e-1a90-4017-b087-982dab59b8f5 was not found. Wait until it is made, or correct the check.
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
      name: node-983bf9b5
      uid: 04103ff6-2103-4984-84b8-a78cce2e10c2
      resourceVersion: '297'
      creationTimestamp: 2026-12-26T10:18:45Z
      labels:
        kubernetes.io/hostname: node-983bf9b5
        node.kubernetes.io/exclude-from-external-load-balancers: 'true'
      annotations:
        bellwether.dev/cordoned-for: Terminating
      managedFields:
        - manager: kubelet
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:45Z
          fieldsType: FieldsV1
          fieldsV1: { f:metadata: { f:labels: { .: {}, f:kubernetes.io/hostname: {} } }, f:spec: { f:providerID: {} } }
        - manager: bellwether
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:46Z
          fieldsType: FieldsV1
          fieldsV1: { f:metadata: { f:annotations: { .: {}, f:bellwether.dev/cordoned-for: {} }, f:labels: { f:node.kubernetes.io/exclude-from-external-load-balancers: {} } }, f:spec: { f:unschedulable: {} } }
        - manager: bellwether
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:46Z
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { 'k:{"type":"Terminating"}': { .: {}, f:lastHeartbeatTime: {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {} } } } }
          subresource: status
    spec:
      providerID: openstack:///5f0c7f0e-3b5d-4a56-9c0e-7d1b2a3c4d5e
      unschedulable: true
    status:
      conditions:
        - type: Terminating
          status: 'True'
          lastHeartbeatTime: 2026-12-26T10:18:46Z
          lastTransitionTime: 2026-12-26T10:18:46Z
          reason: TerminationRequested
          message: Server 5f0c7f0e-3b5d-4a56-9c0e-7d1b2a3c4d5e is powered off, or about to be.
        - type: MemoryPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:45Z
          lastTransitionTime: 2026-12-26T10:18:45Z
          reason: KubeletHasSufficientMemory
          message: kubelet has sufficient memory available
        - type: DiskPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:45Z
          lastTransitionTime: 2026-12-26T10:18:45Z
          reason: KubeletHasNoDiskPressure
          message: kubelet has no disk pressure
        - type: PIDPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:45Z
          lastTransitionTime: 2026-12-26T10:18:45Z
          reason: KubeletHasSufficientPID
          message: kubelet has sufficient PID available
        - type: Ready
          status: 'True'
          lastHeartbeatTime: 2026-12-26T10:18:45Z
          lastTransitionTime: 2026-12-26T10:18:45Z
          reason: KubeletReady
          message: kubelet is posting ready status
      daemonEndpoints: { kubeletEndpoint: { Port: 0 } }
      nodeInfo: { machineID: '', systemUUID: '', bootID: '', kernelVersion: '', osImage: '', containerRuntimeVersion: '', kubeletVersion: '', kubeProxyVersion: '', operatingSystem: '', architecture: '' }
  MaintenanceScheduled:
    kind: Node
    apiVersion: v1
    metadata:
      name: node-399390d4
      uid: 20dd6c7d-fc1d-4d5f-81f8-17e77ee7ddbb
      resourceVersion: '311'
      creationTimestamp: 2026-12-26T10:18:46Z
      labels:
        kubernetes.io/hostname: node-399390d4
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
      providerID: openstack:///5f0c7f0e-3b5d-4a56-9c0e-7d1b2a3c4d5e
      unschedulable: true
    status:
      conditions:
        - type: MaintenanceScheduled
          status: 'True'
          lastHeartbeatTime: 2026-12-26T10:18:47Z
          lastTransitionTime: 2026-12-26T10:18:47Z
          reason: Reboot
          message: Server 5f0c7f0e-3b5d-4a56-9c0e-7d1b2a3c4d5e is being rebooted.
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
