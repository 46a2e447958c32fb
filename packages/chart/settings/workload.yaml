# What every workload has. A setting with no default here gets one from its workload.
settings:
  port:
    help: Serves health and metrics
    schema: { type: integer, minimum: 1024, maximum: 65535 }
  resources:
    schema:
      additionalProperties: false
      properties:
        requests: &amounts
          type: object
          propertyNames: { enum: [cpu, memory, ephemeral-storage] }
        limits: *amounts
  priorityClassName:
    help: The pods' priority
  tolerations:
    help: The pods' tolerations
    schema:
      items:
        type: object
        propertyNames: { enum: [key, operator, value, effect, tolerationSeconds] }
  affinity:
    help: The pods' affinity
    schema: { propertyNames: { enum: [nodeAffinity, podAffinity, podAntiAffinity] } }
  logLevel:
    default: info
    flag: true
    help: debug, info, warn, error or silent
    schema: { enum: [debug, info, warn, error, silent] }
  nodeSelector:
    default: { kubernetes.io/os: linux }
    help: The nodes that it may run on
    schema: &texts { additionalProperties: { type: string } }
  podLabels:
    default: {}
    help: More labels for the pods
    schema: *texts
  podAnnotations:
    default: {}
    help: Annotations for the pods
    schema: *texts
  podSecurityContext:
    default:
      runAsNonRoot: true
      runAsUser: 65532
      runAsGroup: 65532
      seccompProfile: { type: RuntimeDefault }
    help: Meets the restricted pod security profile
  env:
    default: []
    help: More variables, such as HTTPS_PROXY or NODE_EXTRA_CA_CERTS
    schema:
      items: { type: object, required: [name], propertyNames: { enum: [name, value, valueFrom] } }
  volumes:
    default: []
    help: More volumes, as for a CA bundle
    schema: { items: { type: object, required: [name] } }
  volumeMounts:
    default: []
    help: Where they are mounted
    schema: { items: { type: object, required: [name, mountPath] } }
  topologySpreadConstraints:
    default: []
    help: If empty, a Deployment prefers a node for each replica. One with no labelSelector gets the workload's
    schema: { items: { type: object, required: [maxSkew, topologyKey, whenUnsatisfiable] } }
  serviceAccount:
    create:
      default: true
      help: If false, it must exist. The chart grants it the rights either way
    name:
      default: ''
      help: If empty, the workload's name
      schema: { pattern: '^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$' }
    annotations:
      default: {}
      help: Annotations for it
      schema: *texts
