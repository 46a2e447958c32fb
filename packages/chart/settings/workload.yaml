# What every workload has. A setting with no default here gets one from its workload.
settings:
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
    help: How much is logged, as debug, info, warn, error or silent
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
      seccompProfile: { type: RuntimeDefault }
    help: The pods' security context. It names no user, so they run as the image's, 65532, or as the one that OpenShift chooses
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
    help: Where those volumes are mounted
    schema: { items: { type: object, required: [name, mountPath] } }
  topologySpreadConstraints:
    default: []
    help: How the pods spread. If empty, a Deployment prefers a node for each replica. One with no labelSelector gets the workload's
    schema: { items: { type: object, required: [maxSkew, topologyKey, whenUnsatisfiable] } }
  serviceAccount:
    create:
      default: true
      help: Creates the service account. If false, it must exist. The chart grants it the rights either way
    name:
      default: ''
      help: The service account's name. If empty, it is the workload's
      schema: { pattern: '^([a-z0-9]([-.a-z0-9]*[a-z0-9])?)?$' }
    annotations:
      default: {}
      help: Annotations for the service account
      schema: *texts
