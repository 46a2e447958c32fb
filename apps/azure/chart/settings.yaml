# Beside packages/chart/settings. The build writes values.yaml and its schema from both.
agentOf: node
settings:
  aksAutomatic:
    default: false
    help: Fits the pods to AKS Automatic, which refuses a toleration of every taint or of CriticalAddonsOnly
  controller:
    workloadIdentity:
      clientId:
        default: ''
        help: The application or managed identity of the controller's service account
      tenantId:
        default: ''
        help: Its tenant, if not the cluster's
      projectToken:
        default: false
        help: Mounts the service account's token for Azure, in a cluster with no workload identity webhook
    cloud:
      default: ''
      flag: true
      help: Which of Azure's clouds to call, as public, china or usgov. If empty, it is public
      schema: { enum: ['', public, china, usgov] }
    armEndpoint:
      default: ''
      flag: true
      help: A private cloud's Resource Manager
      schema: &url { pattern: '^(https://.+)?$' }
    authorityHost:
      default: ''
      flag: true
      help: A private cloud's sign-in service
      schema: *url
    ownMachinePools:
      default: false
      flag: true
      help: Writes the status of AzureMachinePools that ask for it
  agent:
    pollInterval: { default: 1s }
    acknowledge:
      default: false
      flag: true
      help: Once the node is drained, lets an event that names it alone start early
    # A virtual node is no virtual machine.
    affinity:
      default:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - { key: type, operator: NotIn, values: [virtual-kubelet] }
