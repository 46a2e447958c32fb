# One agent for the cluster, which is also its coordinator.
settings:
  agent:
    enabled:
      default: null
      help: Runs the agent, which is also the coordinator. If null, it runs once `agent.cloudsSecret` is set
      schema: &maybe { type: [boolean, 'null'] }
  coordinator:
    enabled:
      default: null
      help: The same as agent.enabled. They are one workload, whose other values are under `agent`
      schema: *maybe
