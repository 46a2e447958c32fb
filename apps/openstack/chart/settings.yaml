# Beside packages/chart/settings. The build writes values.yaml and its schema from both.
agentOf: cluster
settings:
  controller:
    cloudsSecret:
      default: ''
      help: A Secret with the controller's own clouds.yaml, for checks without credentialsRef
    allowedHosts: &allowedHosts
      default: []
      flag: true
      help: Talks only to these hosts; *.example.com covers a domain
      schema: { items: { type: string } }
  agent:
    resources:
      default: { requests: { cpu: 50m, memory: 128Mi } }
    cloudsSecret:
      default: ''
      help: Turns the agent on. It names a Secret with the key clouds.yaml, which is mounted at /etc/openstack
    osCloud:
      default: openstack
      flag: true
      help: The entry for the project that holds the Nodes' servers
      schema: { minLength: 1 }
    osRegionName:
      default: ''
      flag: true
      help: The servers' region; if empty, the entry's own
    pollInterval: { default: 5s }
    allowedHosts: *allowedHosts
    cloudQps:
      default: 10
      flag: true
      help: Calls a second to the cloud
      schema: { exclusiveMinimum: 0 }
    cloudTimeout:
      default: 15s
      flag: true
      help: How long one call to the cloud may take
  coordinator:
    outOfService:
      default: false
      flag: true
      help: Taints a Node as out of service once the cloud says that its machine is off or gone, so that its pods and volumes move at once
