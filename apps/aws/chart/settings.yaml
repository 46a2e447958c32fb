# Beside packages/chart/settings. The build writes values.yaml and its schema from both.
agentOf: node
settings:
  controller:
    workloadIdentity: &workloadIdentity
      roleArn:
        default: ''
        help: The IAM role of its service account (IRSA)
        schema: { pattern: '^(arn:[-a-z]+:iam::[0-9]{12}:role/.+)?$' }
    capaNamespace:
      default: capa-system
      flag: true
      help: The namespace of Cluster API's AWS provider, which holds the Secrets of static identities
  agent:
    pollInterval: { default: 250ms }
    hostNetwork:
      default: true
      help: Runs on the node's network, where `port` must be free. A pod's own network reaches the metadata service only with a hop limit of 2
    metadataIpv6:
      default: false
      flag: true
      help: Asks the metadata service over IPv6
    # These are no EC2 instances.
    affinity:
      default:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: eks.amazonaws.com/compute-type
                    operator: NotIn
                    values: [fargate, hybrid]
  coordinator:
    region:
      default: ''
      flag: true
      help: The region of the cluster's instances. Without it the coordinator never calls AWS
    workloadIdentity: *workloadIdentity
    queueUrl:
      default: ''
      flag: true
      help: Reads EC2's, Auto Scaling's and AWS Health's events from this SQS queue
      schema: { pattern: '^(https?://.+)?$' }
    pollCloud:
      default: false
      flag: true
      help: Asks AWS for scale-ins, scheduled events and stopped instances
    pollInterval:
      default: 10s
      flag: true
      help: Time between questions to AWS
      schema: duration
    lifecycleHooks:
      default: []
      flag: true
      help: Termination hooks to complete after the drain. The action must be drain
      schema: &hooks { items: { type: string, pattern: '^[-_/*a-zA-Z0-9]{1,255}$' } }
    launchHooks:
      default: []
      flag: true
      help: Launch hooks to complete when the Node is Ready
      schema: *hooks
    outOfService:
      default: false
      flag: true
      help: Taints a Node as out of service once the cloud says that its machine is off or gone, so that its pods and volumes move at once
    cloudQps:
      default: 10
      flag: true
      help: Calls a second for each of AWS's API actions
      schema: { exclusiveMinimum: 0 }
    cloudTimeout:
      default: 15s
      flag: true
      help: How long one call to the cloud may take
      schema: duration
