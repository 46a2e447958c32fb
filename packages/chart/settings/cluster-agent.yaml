# One agent for the cluster, which is also its coordinator.
settings:
  coordinator:
    enabled:
      help: The same as agent.enabled. They are one workload, whose other values are under `agent`
