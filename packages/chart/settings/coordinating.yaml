# The Deployment that coordinates: `coordinator`, or `agent` where there is one for the cluster.
settings:
  replicas:
    default: 2
    help: How many pods run. One leads, and the standby takes over when the leader's own machine goes
    schema: { type: integer, minimum: 0 }
  podDisruptionBudget:
    enabled:
      default: true
      help: With more than one replica, lets a drain evict only one at a time
  resources:
    default: { requests: { cpu: 50m, memory: 320Mi } }
    help: The container's resources. Memory grows with the number of nodes and pods, so it has no limit
  priorityClassName: { default: system-cluster-critical }
  # Not every taint, or a replica would stay on a node that is dead or drained.
  tolerations:
    default:
      - { key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule }
      - { key: CriticalAddonsOnly, operator: Exists }
