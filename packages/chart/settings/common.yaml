# What every chart can be told. src/settings.js describes the format.
schemas:
  - &labels { additionalProperties: { type: string } }
  - &namespaces { items: { type: string, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$' } }

settings:
  fullnameOverride:
    default: ''
    help: What every object's name begins with. If empty, the release's name, with the chart's added if it lacks it
    schema: { pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$' }
  commonLabels:
    default: {}
    help: More labels for every object and pod
    schema: *labels

  image:
    registry:
      default: ''
      help: Where you pushed the image, such as registry.example.com/platform
    repository:
      default: ''
      help: The image's whole name, without a tag. It wins over `registry`
      schema: { pattern: '^([^@:/]+(:[0-9]+)?/)?[^@:]*$' }
    tag:
      default: ''
      help: The image's tag. If empty, it is that of the build that made the chart
    digest:
      default: ''
      help: Pins the image, as sha256:…
      schema: { pattern: '^(sha256:[0-9a-f]{64})?$' }
    pullPolicy:
      default: IfNotPresent
      help: When a node pulls the image, as Always, IfNotPresent or Never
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
      help: How many pods run. One leads, and the others stand by
      schema: { type: integer, minimum: 0 }
    podDisruptionBudget:
      enabled:
        default: true
        help: With more than one replica, lets a drain evict only one at a time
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
      help: How long a check keeps its status while the cloud is unreachable or a resource is updating
      schema: duration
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
      schema: duration
    port: &port
      default: 8080
      help: Serves health and metrics
      schema: { type: integer, minimum: 1024, maximum: 65535 }
    resources:
      default: { requests: { cpu: 100m, memory: 200Mi } }
      help: The container's resources. Memory grows with the number of checks and Secrets, so it has no limit
    priorityClassName: { default: '' }
    tolerations: { default: [] }
    affinity: { default: {} }

  agent:
    enabled:
      default: true
      help: Runs the agent
    # Each cloud gives the default.
    pollInterval:
      flag: true
      help: Time between polls for a termination notice
      schema: duration
    admissionPolicy:
      default: true
      help: Confines what the agent's service account may write and evict. It needs Kubernetes 1.30
    port: *port
    resources:
      default: { requests: { cpu: 15m, memory: 80Mi }, limits: { memory: 128Mi } }
      help: The container's resources. It has no CPU limit, since a throttled agent sees a notice late
    affinity: { default: {} }

  coordinator:
    enabled: { default: true }
    maxDraining:
      default: 10%
      flag: true
      help: How many nodes may drain at once for maintenance or a rebalance, as a number or a share
      schema:
        type: [integer, string]
        minimum: 1
        maximum: 999999
        pattern: '^([1-9][0-9]{0,5}|([1-9][0-9]?|100)%)$'
    maxDrainingPer:
      default: {}
      flag: true
      help: Maps a Node label, such as a zone's or a pool's, to how many nodes with the same value of it may drain at once
      schema: { additionalProperties: { type: integer, minimum: 1, maximum: 999999 } }
    windows:
      default: []
      flag: true
      help: Lists the times when drains for maintenance may start, such as "Mon-Fri 01:00-05:00 Europe/Berlin"
      schema: { items: { type: string, minLength: 1 } }
    replacePods:
      default: true
      flag: true
      help: Starts a pod's replacement before the pod is evicted, where its Deployment cannot spare it. It is off without the admission policy

  notify:
    secret:
      name:
        default: ''
        help: Turns notifications on. A Secret in the release's namespace, with the webhook's URL
      urlKey:
        default: url
        help: Its key that holds the URL
        schema: { pattern: '^[-._a-zA-Z0-9]+$' }
      signingKey:
        default: ''
        help: Its key that holds a Standard Webhooks secret. If empty, nothing is signed
        schema: { pattern: '^[-._a-zA-Z0-9]*$' }
    format:
      default: slack
      help: The format of the messages, as slack, teams or cloudevents
      schema: { enum: [slack, teams, cloudevents] }
    clusterName:
      default: ''
      help: What notifications call this cluster
      schema: { maxLength: 200 }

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
    docsUrl:
      default: docs
      help: Where the manual's folder is served, for each alert's runbook_url. The default is its path in a checkout
      schema: { minLength: 1 }
    dashboard:
      default: false
      help: Makes a ConfigMap that holds the Grafana dashboard
    dashboardLabels:
      default: { grafana_dashboard: '1' }
      help: The labels by which Grafana's sidecar finds it
      schema: *labels
