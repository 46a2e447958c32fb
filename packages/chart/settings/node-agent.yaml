# An agent on each node, and a coordinator beside them.
settings:
  agent:
    credentials:
      default: serviceAccount
      help: Whose rights the agent uses, as serviceAccount, or kubelet for the node's own kubeconfig
      schema: { enum: [serviceAccount, kubelet] }
    kubelet:
      kubeconfig:
        default: /etc/kubernetes/kubelet.conf
        help: Where the node keeps its kubeconfig
        schema: &path { type: string, pattern: ^/ }
      directories:
        default: [/var/lib/kubelet/pki]
        help: The directories of the files that it names
        schema: { items: *path }
    hostNetwork:
      default: null
      help: Runs on the node's network, where `port` must be free. If null, it does so only on OpenShift
      schema: { type: [boolean, 'null'] }
    dnsPolicy:
      default: Default
      help: The pods' DNS policy. Default is the node's resolver, so that a notice never waits for the cluster's DNS
      schema: { enum: [Default, ClusterFirst, ClusterFirstWithHostNet] }
    updateStrategy:
      default: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 10% } }
      help: The DaemonSet's update strategy. Nobody reads a node's notices while its agent is being replaced
      schema:
        propertyNames: { enum: [type, rollingUpdate] }
    metadataUrl:
      default: ''
      flag: true
      help: The address of the metadata service. If empty, it is the cloud's own
    port:
      default: null
      help: Serves health and metrics. If null, it is 19735, or 9735 on OpenShift
      schema: { type: [integer, 'null'], minimum: 1024, maximum: 65535 }
    priorityClassName: { default: system-node-critical }
    # A tainted node can be taken away like any other.
    tolerations: { default: [{ operator: Exists }] }
  coordinator:
    enabled:
      help: Runs the coordinator, which drains the nodes in turns, starts replacements first and sends the notifications
    admissionPolicy:
      default: true
      help: Confines what the coordinator's service account may write. It needs Kubernetes 1.30, and `replacePods` needs it
    port:
      default: 8080
      help: Serves health and metrics
      schema: { type: integer, minimum: 1024, maximum: 65535 }
    affinity: { default: {} }
