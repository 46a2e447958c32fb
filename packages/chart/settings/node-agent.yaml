# An agent on each node, and a coordinator beside them.
settings:
  agent:
    credentials:
      default: serviceAccount
      help: serviceAccount, or kubelet for the node's own kubeconfig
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
      default: false
      help: Runs on the node's network, where `port` must be free
    dnsPolicy:
      default: Default
      help: Default is the node's resolver, so that a mark never waits for the cluster's DNS
      schema: { enum: [Default, ClusterFirst, ClusterFirstWithHostNet] }
    updateStrategy:
      default: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 10% } }
      help: The DaemonSet's. A node gets no mark while its agent is being replaced
      schema:
        propertyNames: { enum: [type, rollingUpdate] }
    metadataUrl:
      default: ''
      flag: true
      help: If empty, the cloud's own metadata service
    # Clear of the usual exporters, of node ports (from 30000) and of ephemeral ones.
    port: { default: 19735 }
    priorityClassName: { default: system-node-critical }
    # A tainted node can be taken away like any other.
    tolerations: { default: [{ operator: Exists }] }
  coordinator:
    enabled:
      help: Runs the coordinator, and makes the agents wait for their turns.
    admissionPolicy:
      default: true
      help: Confines what the coordinator's service account may write. Needs Kubernetes 1.30
    port: { default: 8080 }
    affinity: { default: {} }
