# What every chart can be told. src/settings.js describes the format.
schemas:
  - &duration { pattern: '^(0|(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|ms|s|m|h))+)$' }
  - &action { enum: [mark, cordon, drain] }
  - &port { type: integer, minimum: 1024, maximum: 65535 }
  - &labels { additionalProperties: { type: string } }
  - &namespaces { items: { type: string, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$' } }
  - &resources
    additionalProperties: false
    properties:
      requests: &amounts { type: object, propertyNames: { enum: [cpu, memory, ephemeral-storage] } }
      limits: *amounts

settings:
  image:
    registry:
      default: ''
      help: Where you pushed the image, such as registry.example.com/platform
    tag:
      default: ''
      help: If empty, the chart's own version
    digest:
      default: ''
      help: Pins the image, as sha256:…
      schema: { pattern: '^(sha256:[0-9a-f]{64})?$' }
    pullPolicy:
      default: IfNotPresent
      help: Always, IfNotPresent or Never
      schema: { enum: [Always, IfNotPresent, Never] }
    pullSecrets:
      default: []
      help: The names of Secrets for the registry
      schema: { items: { type: string } }

  controller:
    enabled:
      default: true
      help: Runs the controller
    installCrd:
      default: true
      help: Installs and upgrades the CRD. Only one release in a cluster can
    replicas:
      default: 1
      help: One leads, and the others stand by
      schema: { type: integer, minimum: 0 }
    namespace:
      default: ''
      flag: true
      help: Watches this namespace only, with a Role
      schema: { pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$' }
    identitySecretNamespaces:
      default: []
      help: With `namespace`, the other namespaces that hold the Secrets of Cluster API's identities
      schema: *namespaces
    selector:
      default: ''
      flag: true
      help: Watches only the checks with these labels
    grace:
      default: 5m
      flag: true
      help: How long a verdict stands while the cloud is unreachable or a resource is updating
      schema: *duration
    ambientNamespaces:
      default: []
      flag: true
      help: Namespaces whose checks may use the controller's own identity
      schema: *namespaces
    clusterApi:
      default: false
      flag: true
      help: Makes checks for Cluster API's objects, and lets checks name its identities
    recoverClusters:
      default: false
      flag: true
      help: Also clears stale failures from the parents of observed objects
    cloudQps:
      default: 10
      flag: true
      help: Calls a second to one cloud account
      schema: { exclusiveMinimum: 0 }
    cloudTimeout:
      default: 15s
      flag: true
      help: How long one call to the cloud may take
      schema: *duration
    port:
      default: 8080
      help: Serves health and metrics
      schema: *port
    resources:
      default: { requests: { cpu: 100m, memory: 200Mi } }
      help: Memory grows with the number of checks and Secrets, so it has no limit
      schema: *resources
    priorityClassName:
      default: ''
      help: The pods' priority
    tolerations:
      default: []
      help: The pods' tolerations
      schema: &tolerations
        items:
          type: object
          propertyNames: { enum: [key, operator, value, effect, tolerationSeconds] }
    affinity:
      default: {}
      help: The pods' affinity
      schema: &affinity { propertyNames: { enum: [nodeAffinity, podAffinity, podAntiAffinity] } }

  agent:
    enabled:
      default: false
      help: Runs the agent
    action:
      default: mark
      flag: true
      help: Mark, cordon or drain a node that is about to be taken away
      schema: *action
    onMaintenance:
      default: mark
      flag: true
      help: The same, for a node that has maintenance coming
      schema: *action
    onRebalance:
      default: mark
      flag: true
      help: The same, for a spot node that is at risk
      schema: *action
    maintenanceLead:
      default: 10m
      flag: true
      help: How long before maintenance its cordon or drain starts
      schema: *duration
    drainDelay:
      default: 0s
      flag: true
      help: Before a drain, takes the node out of load balancers and waits this long
      schema: *duration
    drainTimeout:
      default: ''
      flag: true
      help: The deadline of a drain whose notice has none. If empty, such a drain waits for every pod
      schema: { anyOf: [{ const: '' }, *duration] }
    deleteAtDeadline:
      default: false
      flag: true
      help: At the deadline, deletes the pods that a disruption budget holds
    dryRun:
      default: false
      flag: true
      help: Logs what would be done. The agent then gets no right to write
    # Each cloud gives the default.
    pollInterval:
      flag: true
      help: Time between polls for a termination notice
      schema: *duration
    admissionPolicy:
      default: true
      help: Confines what the agent's service account may write. Needs Kubernetes 1.30
    port:
      default: 8080
      help: Serves health and metrics
      schema: *port
    resources:
      default: { requests: { cpu: 15m, memory: 80Mi }, limits: { memory: 128Mi } }
      help: No CPU limit, since a throttled agent marks late
      schema: *resources
    priorityClassName:
      help: The pods' priority
    tolerations:
      help: The pods' tolerations
      schema: *tolerations
    affinity:
      default: {}
      help: The pods' affinity
      schema: *affinity

  monitoring:
    podMonitor:
      default: false
      help: Makes a PodMonitor for each workload. Needs the Prometheus operator
    alerts:
      default: false
      help: Makes a PrometheusRule. Needs the Prometheus operator
    labels:
      default: {}
      help: The labels by which your Prometheus selects those two
      schema: *labels
    dashboard:
      default: false
      help: Makes a ConfigMap that holds the Grafana dashboard
    dashboardLabels:
      default: { grafana_dashboard: '1' }
      help: The labels by which Grafana's sidecar finds it
      schema: *labels
