commands:
  .:
    --version: { short: -V, switch: true }
    --help: { short: -h, switch: true }
  controller:
    --kubeconfig: { env: BELLWETHER_KUBECONFIG }
    --listen: { env: BELLWETHER_LISTEN }
    --leader-elect: { switch: true, env: BELLWETHER_LEADER_ELECT }
    --leader-elect-namespace: { env: BELLWETHER_LEADER_ELECT_NAMESPACE }
    --namespace: { env: BELLWETHER_NAMESPACE }
    --selector: { env: BELLWETHER_SELECTOR }
    --grace: { env: BELLWETHER_GRACE, default: 5m }
    --ambient-namespaces: { env: BELLWETHER_AMBIENT_NAMESPACES }
    --cluster-api: { switch: true, env: BELLWETHER_CLUSTER_API }
    --recover-clusters: { switch: true, env: BELLWETHER_RECOVER_CLUSTERS }
    --cloud-qps: { env: BELLWETHER_CLOUD_QPS, default: '10' }
    --cloud-timeout: { env: BELLWETHER_CLOUD_TIMEOUT, default: 15s }
    --cloud: { env: BELLWETHER_CLOUD, choices: [ public, china, usgov ] }
    --arm-endpoint: { env: BELLWETHER_ARM_ENDPOINT }
    --authority-host: { env: BELLWETHER_AUTHORITY_HOST }
    --own-machine-pools: { switch: true, env: BELLWETHER_OWN_MACHINE_POOLS }
    --log-level: { env: BELLWETHER_LOG_LEVEL, default: info, choices: [ debug, info, warn, error, silent ] }
    --help: { short: -h, switch: true }
  check:
    --file: { short: -f, env: BELLWETHER_FILE, required: true }
    --output: { short: -o, env: BELLWETHER_OUTPUT, default: tree, choices: [ tree, json, yaml ] }
    --wait: { env: BELLWETHER_WAIT, default: 0s }
    --cloud-qps: { env: BELLWETHER_CLOUD_QPS, default: '10' }
    --cloud-timeout: { env: BELLWETHER_CLOUD_TIMEOUT, default: 15s }
    --cloud: { env: BELLWETHER_CLOUD, choices: [ public, china, usgov ] }
    --arm-endpoint: { env: BELLWETHER_ARM_ENDPOINT }
    --authority-host: { env: BELLWETHER_AUTHORITY_HOST }
    --log-level: { env: BELLWETHER_LOG_LEVEL, default: info, choices: [ debug, info, warn, error, silent ] }
    --help: { short: -h, switch: true }
  crds:
    --log-level: { env: BELLWETHER_LOG_LEVEL, default: info, choices: [ debug, info, warn, error, silent ] }
    --help: { short: -h, switch: true }
  agent:
    --node-name: { env: BELLWETHER_NODE_NAME, required: true }
    --metadata-url: { env: BELLWETHER_METADATA_URL, default: http://169.254.169.254 }
    --kubeconfig: { env: BELLWETHER_KUBECONFIG }
    --listen: { env: BELLWETHER_LISTEN }
    --poll-interval: { env: BELLWETHER_POLL_INTERVAL, default: 1s }
    --action: { env: BELLWETHER_ACTION, default: mark, choices: [ mark, cordon, drain ] }
    --on-maintenance: { env: BELLWETHER_ON_MAINTENANCE, choices: [ mark, cordon, drain ] }
    --on-rebalance: { env: BELLWETHER_ON_REBALANCE, default: mark, choices: [ mark, cordon, drain ] }
    --maintenance-lead: { env: BELLWETHER_MAINTENANCE_LEAD, default: 1h }
    --drain-delay: { env: BELLWETHER_DRAIN_DELAY, default: 0s }
    --delete-at-deadline: { switch: true, env: BELLWETHER_DELETE_AT_DEADLINE }
    --own-pod: { env: BELLWETHER_OWN_POD }
    --dry-run: { switch: true, env: BELLWETHER_DRY_RUN }
    --acknowledge: { switch: true, env: BELLWETHER_ACKNOWLEDGE }
    --log-level: { env: BELLWETHER_LOG_LEVEL, default: info, choices: [ debug, info, warn, error, silent ] }
    --help: { short: -h, switch: true }
chart:
  alerts:
    - BellwetherCheckFailed
    - BellwetherCheckNotReady
    - BellwetherControllerDown
    - BellwetherControllerNotLooking
    - BellwetherThrottled
    - BellwetherWritesFailing
    - BellwetherAgentDown
    - BellwetherAgentNotPolling
    - BellwetherNodesUnwatched
  values:
    .: { type: object, additionalProperties: false }
    .image: { type: object, additionalProperties: false }
    .image.registry: { type: string, default: '' }
    .image.tag: { type: string, default: '' }
    .image.digest: { type: string, pattern: '^(sha256:[0-9a-f]{64})?$', default: '' }
    .image.pullPolicy: { type: string, enum: [ Always, IfNotPresent, Never ], default: IfNotPresent }
    .image.pullSecrets: { type: array, default: [] }
    .image.pullSecrets[]: { type: string }
    .controller: { type: object, additionalProperties: false }
    .controller.enabled: { type: boolean, default: true }
    .controller.installCrd: { type: boolean, default: true }
    .controller.replicas: { type: integer, minimum: 0, default: 1 }
    .controller.namespace: { type: string, pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$', default: '' }
    .controller.identitySecretNamespaces: { type: array, default: [] }
    .controller.identitySecretNamespaces[]: { type: string, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$' }
    .controller.selector: { type: string, default: '' }
    .controller.grace: { type: string, pattern: '^(0|(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$', default: 5m }
    .controller.ambientNamespaces: { type: array, default: [] }
    .controller.ambientNamespaces[]: { type: string, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$' }
    .controller.clusterApi: { type: boolean, default: false }
    .controller.recoverClusters: { type: boolean, default: false }
    .controller.cloudQps: { type: number, exclusiveMinimum: 0, default: 10 }
    .controller.cloudTimeout: { type: string, pattern: '^(0|(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$', default: 15s }
    .controller.port: { type: integer, minimum: 1024, maximum: 65535, default: 8080 }
    .controller.resources: { type: object, additionalProperties: false }
    .controller.resources.requests: { type: object, default: { cpu: 100m, memory: 200Mi } }
    .controller.resources.requests{}: { enum: [ cpu, memory, ephemeral-storage ] }
    .controller.resources.limits: { type: object }
    .controller.resources.limits{}: { enum: [ cpu, memory, ephemeral-storage ] }
    .controller.priorityClassName: { type: string, default: '' }
    .controller.tolerations: { type: array, default: [] }
    .controller.tolerations[]: { type: object }
    .controller.tolerations[]{}: { enum: [ key, operator, value, effect, tolerationSeconds ] }
    .controller.affinity: { type: object, default: {} }
    .controller.affinity{}: { enum: [ nodeAffinity, podAffinity, podAntiAffinity ] }
    .controller.workloadIdentity: { type: object, additionalProperties: false }
    .controller.workloadIdentity.clientId: { type: string, default: '' }
    .controller.workloadIdentity.tenantId: { type: string, default: '' }
    .controller.cloud: { type: string, enum: [ '', public, china, usgov ], default: '' }
    .controller.armEndpoint: { type: string, pattern: ^(https://.+)?$, default: '' }
    .controller.authorityHost: { type: string, pattern: ^(https://.+)?$, default: '' }
    .controller.ownMachinePools: { type: boolean, default: false }
    .controller.logLevel: { type: string, enum: [ debug, info, warn, error, silent ], default: info }
    .controller.nodeSelector: { type: object, default: { kubernetes.io/os: linux } }
    .controller.nodeSelector.*: { type: string }
    .controller.podLabels: { type: object, default: {} }
    .controller.podLabels.*: { type: string }
    .controller.podAnnotations: { type: object, default: {} }
    .controller.podAnnotations.*: { type: string }
    .controller.podSecurityContext: { type: object, default: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } } }
    .controller.env: { type: array, default: [] }
    .controller.env[]: { type: object, required: [ name ] }
    .controller.env[]{}: { enum: [ name, value, valueFrom ] }
    .controller.volumes: { type: array, default: [] }
    .controller.volumes[]: { type: object, required: [ name ] }
    .controller.volumeMounts: { type: array, default: [] }
    .controller.volumeMounts[]: { type: object, required: [ name, mountPath ] }
    .agent: { type: object, additionalProperties: false }
    .agent.enabled: { type: boolean, default: true }
    .agent.action: { type: string, enum: [ mark, cordon, drain ], default: drain }
    .agent.onMaintenance: { type: string, enum: [ mark, cordon, drain ], default: '' }
    .agent.onRebalance: { type: string, enum: [ mark, cordon, drain ], default: mark }
    .agent.maintenanceLead: { type: string, pattern: '^(0|(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$', default: 1h }
    .agent.drainDelay: { type: string, pattern: '^(0|(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$', default: 0s }
    .agent.deleteAtDeadline: { type: boolean, default: false }
    .agent.dryRun: { type: boolean, default: false }
    .agent.pollInterval: { type: string, pattern: '^(0|(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$', default: 1s }
    .agent.admissionPolicy: { type: boolean, default: true }
    .agent.port: { type: integer, minimum: 1024, maximum: 65535, default: null }
    .agent.resources: { type: object, additionalProperties: false }
    .agent.resources.requests: { type: object, default: { cpu: 15m, memory: 80Mi } }
    .agent.resources.requests{}: { enum: [ cpu, memory, ephemeral-storage ] }
    .agent.resources.limits: { type: object, default: { memory: 128Mi } }
    .agent.resources.limits{}: { enum: [ cpu, memory, ephemeral-storage ] }
    .agent.priorityClassName: { type: string, default: system-node-critical }
    .agent.tolerations: { type: array, default: [ { operator: Exists } ] }
    .agent.tolerations[]: { type: object }
    .agent.tolerations[]{}: { enum: [ key, operator, value, effect, tolerationSeconds ] }
    .agent.affinity: { type: object, default: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [ { matchExpressions: [ { key: type, operator: NotIn, values: [ virtual-kubelet ] } ] } ] } } } }
    .agent.affinity{}: { enum: [ nodeAffinity, podAffinity, podAntiAffinity ] }
    .agent.credentials: { type: string, enum: [ serviceAccount, kubelet ], default: serviceAccount }
    .agent.kubelet: { type: object, additionalProperties: false }
    .agent.kubelet.kubeconfig: { type: string, pattern: ^/, default: /etc/kubernetes/kubelet.conf }
    .agent.kubelet.directories: { type: array, default: [ /var/lib/kubelet/pki ] }
    .agent.kubelet.directories[]: { type: string, pattern: ^/ }
    .agent.hostNetwork: { type: boolean, default: null }
    .agent.dnsPolicy: { type: string, enum: [ Default, ClusterFirst, ClusterFirstWithHostNet ], default: Default }
    .agent.metadataUrl: { type: string, default: '' }
    .agent.acknowledge: { type: boolean, default: false }
    .agent.logLevel: { type: string, enum: [ debug, info, warn, error, silent ], default: info }
    .agent.nodeSelector: { type: object, default: { kubernetes.io/os: linux } }
    .agent.nodeSelector.*: { type: string }
    .agent.podLabels: { type: object, default: {} }
    .agent.podLabels.*: { type: string }
    .agent.podAnnotations: { type: object, default: {} }
    .agent.podAnnotations.*: { type: string }
    .agent.podSecurityContext: { type: object, default: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } } }
    .agent.env: { type: array, default: [] }
    .agent.env[]: { type: object, required: [ name ] }
    .agent.env[]{}: { enum: [ name, value, valueFrom ] }
    .agent.volumes: { type: array, default: [] }
    .agent.volumes[]: { type: object, required: [ name ] }
    .agent.volumeMounts: { type: array, default: [] }
    .agent.volumeMounts[]: { type: object, required: [ name, mountPath ] }
    .monitoring: { type: object, additionalProperties: false }
    .monitoring.podMonitor: { type: boolean, default: false }
    .monitoring.alerts: { type: boolean, default: false }
    .monitoring.labels: { type: object, default: {} }
    .monitoring.labels.*: { type: string }
    .monitoring.dashboard: { type: boolean, default: false }
    .monitoring.dashboardLabels: { type: object, default: { grafana_dashboard: '1' } }
    .monitoring.dashboardLabels.*: { type: string }
    .global: { type: object }
crd:
  names:
    - group azure.bellwether.dev
    - scope Namespaced
    - kind AzureCheck
    - listKind AzureCheckList
    - plural azurechecks
    - singular azurecheck
    - categories bellwether
    - v1alpha1 subresource status
    - v1alpha1 column Ready
    - v1alpha1 column Reason
    - v1alpha1 column Phase
    - v1alpha1 column Age
    - v1alpha1 column Message
  fields:
    v1alpha1: { type: object, required: [ spec ] }
    v1alpha1.apiVersion: { type: string }
    v1alpha1.kind: { type: string }
    v1alpha1.metadata: { type: object }
    v1alpha1.spec: { type: object, required: [ subscriptionId, resourceGroup ], rules: [ has(self.subnet) || has(self.scaleSet) || has(self.virtualMachines) || has(self.loadBalancer) ] }
    v1alpha1.spec.credentialsRef: { type: object, required: [ name ], rules: [ "!has(self.__namespace__) || has(self.kind) && self.kind != 'Secret'" ] }
    v1alpha1.spec.credentialsRef.kind: { type: string, enum: [ Secret, AzureClusterIdentity ] }
    v1alpha1.spec.credentialsRef.name: { type: string, maxLength: 253, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$' }
    v1alpha1.spec.credentialsRef.namespace: { type: string, maxLength: 253, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$' }
    v1alpha1.spec.interval: { default: 5m, type: string, maxLength: 32, pattern: '^(?:0|(?:([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(ns|us|µs|ms|s|m|h))+)$', rules: [ duration(self) >= duration('1s') ] }
    v1alpha1.spec.suspend: { type: boolean }
    v1alpha1.spec.subscriptionId: { type: string, pattern: '^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$' }
    v1alpha1.spec.resourceGroup: { type: string, maxLength: 90, pattern: '^[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f]*[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f.]$' }
    v1alpha1.spec.subnet: { type: object, required: [ virtualNetwork, name ] }
    v1alpha1.spec.subnet.virtualNetwork: { type: string, maxLength: 64, pattern: '^[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f]*[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f.]$' }
    v1alpha1.spec.subnet.name: { type: string, maxLength: 80, pattern: '^[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f]*[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f.]$' }
    v1alpha1.spec.subnet.resourceGroup: { type: string, maxLength: 90, pattern: '^[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f]*[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f.]$' }
    v1alpha1.spec.subnet.deployment: { type: string, maxLength: 64, pattern: '^[-\w.()]*[-\w()][-\w.()]*$' }
    v1alpha1.spec.scaleSet: { type: object, required: [ name ] }
    v1alpha1.spec.scaleSet.name: { type: string, maxLength: 64, pattern: '^[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f]*[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f.]$' }
    v1alpha1.spec.scaleSet.deployment: { type: string, maxLength: 64, pattern: '^[-\w.()]*[-\w()][-\w.()]*$' }
    v1alpha1.spec.virtualMachines: { type: object, required: [ names ] }
    v1alpha1.spec.virtualMachines.names: { minItems: 1, maxItems: 1000, type: array }
    v1alpha1.spec.virtualMachines.names[]: { type: string, maxLength: 64, pattern: '^[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f]*[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f.]$' }
    v1alpha1.spec.loadBalancer: { type: object, required: [ name ] }
    v1alpha1.spec.loadBalancer.name: { type: string, maxLength: 80, pattern: '^[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f]*[^\x00-\x27*+,/:-@\[\\\]^\x60{-\x7f.]$' }
    v1alpha1.status: { type: object, default: { observedGeneration: -1 } }
    v1alpha1.status.observedGeneration: { type: integer }
    v1alpha1.status.phase: { type: string, enum: [ Provisioning, Provisioned, Degraded, Failed ] }
    v1alpha1.status.conditions: { type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [ type ] }
    v1alpha1.status.conditions[]: { type: object, required: [ type, status, reason, message, lastTransitionTime ] }
    v1alpha1.status.conditions[].type: { type: string }
    v1alpha1.status.conditions[].status: { type: string, enum: [ 'True', 'False', Unknown ] }
    v1alpha1.status.conditions[].severity: { type: string, enum: [ Error, Warning, Info ] }
    v1alpha1.status.conditions[].reason: { type: string }
    v1alpha1.status.conditions[].message: { type: string }
    v1alpha1.status.conditions[].observedGeneration: { type: integer }
    v1alpha1.status.conditions[].lastTransitionTime: { type: string, format: date-time }
    v1alpha1.status.findings: { type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [ type ] }
    v1alpha1.status.findings[]: { type: object, required: [ type, verdict ] }
    v1alpha1.status.findings[].type: { type: string }
    v1alpha1.status.findings[].verdict: { type: string, enum: [ ready, pending, degraded, unreachable, terminal ] }
    v1alpha1.status.findings[].heldSince: { type: string, format: date-time }
    v1alpha1.status.failureReason: { type: string }
    v1alpha1.status.failureMessage: { type: string }
    v1alpha1.status.lastOperation: { type: object, required: [ type, state, progress, description, lastUpdateTime ] }
    v1alpha1.status.lastOperation.type: { type: string, enum: [ Create, Reconcile, Delete, Migrate, Restore, LiveMigrate ] }
    v1alpha1.status.lastOperation.state: { type: string, enum: [ Processing, Succeeded, Error, Failed, Pending, Aborted ] }
    v1alpha1.status.lastOperation.progress: { type: integer, minimum: 0, maximum: 100 }
    v1alpha1.status.lastOperation.description: { type: string }
    v1alpha1.status.lastOperation.lastUpdateTime: { type: string, format: date-time }
    v1alpha1.status.lastError: { type: object, required: [ description ] }
    v1alpha1.status.lastError.description: { type: string }
    v1alpha1.status.lastError.codes: { type: array }
    v1alpha1.status.lastError.codes[]: { type: string }
    v1alpha1.status.lastError.lastUpdateTime: { type: string, format: date-time }
