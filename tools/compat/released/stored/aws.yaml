checks:
  Degraded:
    apiVersion: aws.bellwether.dev/v1alpha1
    kind: AWSCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:42Z
      generation: 1
      managedFields:
        - apiVersion: aws.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:credentialsRef: { f:name: {} }, f:instances: { f:ids: {} }, f:interval: {}, f:region: {}, f:roleArn: {} } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:42Z
        - apiVersion: aws.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"InstancesReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} } }, f:findings: { .: {}, 'k:{"type":"InstancesReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastError: { .: {}, f:description: {}, f:lastUpdateTime: {} }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:43Z
      name: degraded
      namespace: test-m8r58
      resourceVersion: '253'
      uid: 25d8d196-adf0-4942-8fe7-426c947ceb3f
    spec:
      credentialsRef:
        name: cloud
      instances:
        ids:
          - i-00000000000000001
      interval: 1s
      region: eu-west-1
      roleArn: arn:aws:iam::387228449111:role/reader
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:43Z
          message: 1 of 1 instances not found (i-00000000000000001). Restore it, or correct the check.
          observedGeneration: 1
          reason: InstanceNotFound
          severity: Error
          status: 'False'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:43Z
          message: 1 of 1 instances not found (i-00000000000000001). Restore it, or correct the check.
          observedGeneration: 1
          reason: InstanceNotFound
          severity: Error
          status: 'False'
          type: InstancesReady
      findings:
        - type: InstancesReady
          verdict: degraded
      lastError:
        description: 1 of 1 instances not found (i-00000000000000001). Restore it, or correct the check.
        lastUpdateTime: 2026-12-26T10:18:43Z
      lastOperation:
        description: 1 of 1 instances not found (i-00000000000000001). Restore it, or correct the check.
        lastUpdateTime: 2026-12-26T10:18:43Z
        progress: 50
        state: Error
        type: Reconcile
      observedGeneration: 1
      phase: Degraded
  Failed:
    apiVersion: aws.bellwether.dev/v1alpha1
    kind: AWSCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:42Z
      generation: 1
      managedFields:
        - apiVersion: aws.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:credentialsRef: { f:name: {} }, f:instances: { f:ids: {} }, f:interval: {}, f:region: {}, f:roleArn: {} } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:42Z
        - apiVersion: aws.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"InstancesReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Stalled"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} } }, f:failureMessage: {}, f:failureReason: {}, f:findings: { .: {}, 'k:{"type":"InstancesReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastError: { .: {}, f:codes: {}, f:description: {}, f:lastUpdateTime: {} }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:43Z
      name: failed
      namespace: test-rfhft
      resourceVersion: '250'
      uid: 088fc6b5-edbe-4fce-9fbb-9e68ebcbd305
    spec:
      credentialsRef:
        name: cloud
      instances:
        ids:
          - i-00000000000000001
      interval: 1s
      region: eu-west-1
      roleArn: arn:aws:iam::592674353634:role/reader
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:43Z
          message: 'Could not read instances i-00000000000000001: AWS answered ec2:DescribeInstances with 403 UnauthorizedOperation: "You are not authorized to perform this operation. User: arn:aws:sts::592674353634:assumed-role/reader/bellwether is not authorized to perform: ec2:DescribeInstances because no identity-based policy allows the ec2:DescribeInstances action." Allow ec2:DescribeInstances in the IAM policy.'
          observedGeneration: 1
          reason: Unauthorized
          severity: Error
          status: 'False'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:43Z
          message: 'Could not read instances i-00000000000000001: AWS answered ec2:DescribeInstances with 403 UnauthorizedOperation: "You are not authorized to perform this operation. User: arn:aws:sts::592674353634:assumed-role/reader/bellwether is not authorized to perform: ec2:DescribeInstances because no identity-based policy allows the ec2:DescribeInstances action." Allow ec2:DescribeInstances in the IAM policy.'
          observedGeneration: 1
          reason: Unauthorized
          severity: Error
          status: 'False'
          type: InstancesReady
        - lastTransitionTime: 2026-12-26T10:18:43Z
          message: 'Could not read instances i-00000000000000001: AWS answered ec2:DescribeInstances with 403 UnauthorizedOperation: "You are not authorized to perform this operation. User: arn:aws:sts::592674353634:assumed-role/reader/bellwether is not authorized to perform: ec2:DescribeInstances because no identity-based policy allows the ec2:DescribeInstances action." Allow ec2:DescribeInstances in the IAM policy.'
          observedGeneration: 1
          reason: Unauthorized
          status: 'True'
          type: Stalled
      failureMessage: 'Could not read instances i-00000000000000001: AWS answered ec2:DescribeInstances with 403 UnauthorizedOperation: "You are not authorized to perform this operation. User: arn:aws:sts::592674353634:assumed-role/reader/bellwether is not authorized to perform: ec2:DescribeInstances because no identity-based policy allows the ec2:DescribeInstances action." Allow ec2:DescribeInstances in the IAM policy.'
      failureReason: Unauthorized
      findings:
        - type: InstancesReady
          verdict: terminal
      lastError:
        codes:
          - ERR_INFRA_UNAUTHORIZED
        description: 'Could not read instances i-00000000000000001: AWS answered ec2:DescribeInstances with 403 UnauthorizedOperation: "You are not authorized to perform this operation. User: arn:aws:sts::592674353634:assumed-role/reader/bellwether is not authorized to perform: ec2:DescribeInstances because no identity-based policy allows the ec2:DescribeInstances action." Allow ec2:DescribeInstances in the IAM policy.'
        lastUpdateTime: 2026-12-26T10:18:43Z
      lastOperation:
        description: 'Could not read instances i-00000000000000001: AWS answered ec2:DescribeInstances with 403 UnauthorizedOperation: "You are not authorized to perform this operation. User: arn:aws:sts::592674353634:assumed-role/reader/bellwether is not authorized to perform: ec2:DescribeInstances because no identity-based policy allows the ec2:DescribeInstances action." Allow ec2:DescribeInstances in the IAM policy.'
        lastUpdateTime: 2026-12-26T10:18:43Z
        progress: 50
        state: Error
        type: Create
      observedGeneration: 1
      phase: Failed
  Provisioned:
    apiVersion: aws.bellwether.dev/v1alpha1
    kind: AWSCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:42Z
      generation: 1
      managedFields:
        - apiVersion: aws.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:credentialsRef: { f:name: {} }, f:instances: { f:ids: {} }, f:interval: {}, f:region: {}, f:roleArn: {} } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:42Z
        - apiVersion: aws.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"InstancesReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:status: {}, f:type: {} } }, f:findings: { .: {}, 'k:{"type":"InstancesReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:43Z
      name: provisioned
      namespace: test-29mxh
      resourceVersion: '248'
      uid: 08c72434-a2d0-4c24-b458-6b8b76bef931
    spec:
      credentialsRef:
        name: cloud
      instances:
        ids:
          - i-00000000000000001
      interval: 1s
      region: eu-west-1
      roleArn: arn:aws:iam::608455193538:role/reader
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:43Z
          message: Every resource is ready.
          observedGeneration: 1
          reason: Ready
          status: 'True'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:43Z
          message: 1 of 1 instances ready.
          observedGeneration: 1
          reason: Ready
          status: 'True'
          type: InstancesReady
      findings:
        - type: InstancesReady
          verdict: ready
      lastOperation:
        description: Every resource is ready.
        lastUpdateTime: 2026-12-26T10:18:43Z
        progress: 100
        state: Succeeded
        type: Reconcile
      observedGeneration: 1
      phase: Provisioned
  Provisioning:
    apiVersion: aws.bellwether.dev/v1alpha1
    kind: AWSCheck
    metadata:
      creationTimestamp: 2026-12-26T10:18:42Z
      generation: 1
      managedFields:
        - apiVersion: aws.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:spec: { f:credentialsRef: { f:name: {} }, f:instances: { f:ids: {} }, f:interval: {}, f:region: {}, f:roleArn: {} } }
          manager: testkit
          operation: Apply
          time: 2026-12-26T10:18:42Z
        - apiVersion: aws.bellwether.dev/v1alpha1
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { .: {}, 'k:{"type":"InstancesReady"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} }, 'k:{"type":"Ready"}': { .: {}, f:lastTransitionTime: {}, f:message: {}, f:observedGeneration: {}, f:reason: {}, f:severity: {}, f:status: {}, f:type: {} } }, f:findings: { .: {}, 'k:{"type":"InstancesReady"}': { .: {}, f:type: {}, f:verdict: {} } }, f:lastOperation: { .: {}, f:description: {}, f:lastUpdateTime: {}, f:progress: {}, f:state: {}, f:type: {} }, f:observedGeneration: {}, f:phase: {} } }
          manager: bellwether
          operation: Update
          subresource: status
          time: 2026-12-26T10:18:43Z
      name: provisioning
      namespace: test-6kkjp
      resourceVersion: '247'
      uid: ae58d38d-1723-4060-a2a5-c7600603c474
    spec:
      credentialsRef:
        name: cloud
      instances:
        ids:
          - i-00000000000000001
      interval: 1s
      region: eu-west-1
      roleArn: arn:aws:iam::740081941667:role/reader
    status:
      conditions:
        - lastTransitionTime: 2026-12-26T10:18:43Z
          message: 1 of 1 instances not found (i-00000000000000001). Wait until it is made, or correct the check.
          observedGeneration: 1
          reason: InstanceNotFound
          severity: Warning
          status: 'False'
          type: Ready
        - lastTransitionTime: 2026-12-26T10:18:43Z
          message: 1 of 1 instances not found (i-00000000000000001). Wait until it is made, or correct the check.
          observedGeneration: 1
          reason: InstanceNotFound
          severity: Warning
          status: 'False'
          type: InstancesReady
      findings:
        - type: InstancesReady
          verdict: pending
      lastOperation:
        description: 1 of 1 instances not found (i-00000000000000001). Wait until it is made, or correct the check.
        lastUpdateTime: 2026-12-26T10:18:43Z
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
      name: node-66d9f248
      uid: 3a9ac9fe-bf16-40f4-902c-56f97de1397a
      resourceVersion: '288'
      creationTimestamp: 2026-12-26T10:18:44Z
      labels:
        kubernetes.io/hostname: node-66d9f248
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
          fieldsV1: { f:status: { f:conditions: { 'k:{"type":"Terminating"}': { .: {}, f:lastHeartbeatTime: {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {} } } } }
          subresource: status
        - manager: bellwether
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:46Z
          fieldsType: FieldsV1
          fieldsV1: { f:metadata: { f:annotations: { .: {}, f:bellwether.dev/cordoned-for: {} }, f:labels: { f:node.kubernetes.io/exclude-from-external-load-balancers: {} } }, f:spec: { f:unschedulable: {} } }
    spec:
      providerID: aws:///us-east-1a/i-0123456789abcdef0
      unschedulable: true
    status:
      conditions:
        - type: Terminating
          status: 'True'
          lastHeartbeatTime: 2026-12-26T10:18:45Z
          lastTransitionTime: 2026-12-26T10:18:45Z
          reason: TerminationRequested
          message: 'EC2 will terminate this Spot Instance. Deadline: 2026-12-26T10:20:45Z.'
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
      name: node-87c5fac8
      uid: 3ccba54a-7556-481d-97c7-12460f76eecc
      resourceVersion: '319'
      creationTimestamp: 2026-12-26T10:18:47Z
      labels:
        kubernetes.io/hostname: node-87c5fac8
      annotations:
        bellwether.dev/cordoned-for: MaintenanceScheduled
      managedFields:
        - manager: kubelet
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:47Z
          fieldsType: FieldsV1
          fieldsV1: { f:metadata: { f:labels: { .: {}, f:kubernetes.io/hostname: {} } }, f:spec: { f:providerID: {} } }
        - manager: bellwether
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:50Z
          fieldsType: FieldsV1
          fieldsV1: { f:metadata: { f:annotations: { .: {}, f:bellwether.dev/cordoned-for: {} } }, f:spec: { f:unschedulable: {} } }
        - manager: bellwether
          operation: Update
          apiVersion: v1
          time: 2026-12-26T10:18:50Z
          fieldsType: FieldsV1
          fieldsV1: { f:status: { f:conditions: { 'k:{"type":"MaintenanceScheduled"}': { .: {}, f:lastHeartbeatTime: {}, f:lastTransitionTime: {}, f:message: {}, f:reason: {}, f:status: {}, f:type: {} } } } }
          subresource: status
    spec:
      providerID: aws:///us-east-1a/i-0123456789abcdef0
      unschedulable: true
    status:
      conditions:
        - type: MaintenanceScheduled
          status: 'True'
          lastHeartbeatTime: 2026-12-26T10:18:50Z
          lastTransitionTime: 2026-12-26T10:18:50Z
          reason: SystemReboot
          message: 'EC2 has scheduled system-reboot (instance-event-1): scheduled reboot. Deadline: 2026-12-26T10:23:49Z.'
        - type: MemoryPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:47Z
          lastTransitionTime: 2026-12-26T10:18:47Z
          reason: KubeletHasSufficientMemory
          message: kubelet has sufficient memory available
        - type: DiskPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:47Z
          lastTransitionTime: 2026-12-26T10:18:47Z
          reason: KubeletHasNoDiskPressure
          message: kubelet has no disk pressure
        - type: PIDPressure
          status: 'False'
          lastHeartbeatTime: 2026-12-26T10:18:47Z
          lastTransitionTime: 2026-12-26T10:18:47Z
          reason: KubeletHasSufficientPID
          message: kubelet has sufficient PID available
        - type: Ready
          status: 'True'
          lastHeartbeatTime: 2026-12-26T10:18:47Z
          lastTransitionTime: 2026-12-26T10:18:47Z
          reason: KubeletReady
          message: kubelet is posting ready status
      daemonEndpoints: { kubeletEndpoint: { Port: 0 } }
      nodeInfo: { machineID: '', systemUUID: '', bootID: '', kernelVersion: '', osImage: '', containerRuntimeVersion: '', kubeletVersion: '', kubeProxyVersion: '', operatingSystem: '', architecture: '' }
