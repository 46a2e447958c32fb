# What 0.1.0 left on a Node when it was stopped. Fields that are not its own are left out.
kind: Node
apiVersion: v1
metadata:
  name: stored-two-owners
  creationTimestamp: 2026-12-29T18:08:31Z
  labels:
    kubernetes.io/hostname: stored-two-owners
    pool: stored
  annotations:
    bellwether.dev/cordoned-for: Terminating
    notices.bellwether.dev/ec2-metadata:
      '[{"source":"spot-instance-action","id":"spot-terminate","kind":"termination","type":"spot-terminate","description":"EC2
      will terminate this Spot
      Instance.","deadline":"2026-12-29T18:10:31Z","action":"drain","since":"2026-12-29T18:08:32Z","expires":"2026-12-29T19:10:31Z"}]'
    notices.bellwether.dev/ec2-warnings:
      '[{"source":"ec2-warnings","id":"spot-terminate@2026-12-29T18:08:32Z","kind":"termination","type":"spot-terminate","description":"EC2
      will terminate this Spot
      Instance.","deadline":"2026-12-29T18:10:32Z","action":"drain","since":"2026-12-29T18:08:32Z","expires":"2026-12-29T19:10:32Z"}]'
  managedFields:
    - manager: bellwether
      operation: Update
      apiVersion: v1
      time: 2026-12-29T18:08:32Z
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:bellwether.dev/cordoned-for: {}
        f:spec:
          f:unschedulable: {}
    - manager: bellwether
      operation: Update
      apiVersion: v1
      time: 2026-12-29T18:08:32Z
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:notices.bellwether.dev/ec2-metadata: {}
            f:notices.bellwether.dev/ec2-warnings: {}
        f:status:
          f:conditions:
            'k:{"type":"DrainInProgress"}':
              .: {}
              f:lastHeartbeatTime: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            'k:{"type":"Drained"}':
              .: {}
              f:lastHeartbeatTime: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
            'k:{"type":"Terminating"}':
              .: {}
              f:lastHeartbeatTime: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      subresource: status
spec:
  providerID: aws:///eu-west-1a/i-00000000000000003
  unschedulable: true
status:
  conditions:
    - type: DrainInProgress
      status: 'True'
      lastHeartbeatTime: 2026-12-29T18:08:32Z
      lastTransitionTime: 2026-12-29T18:08:32Z
      reason: EvictingPods
      message: 'Deadline: 2026-12-29T18:10:31Z. Pods left: 1. Held by disruption
        budget stored/two-owners-bzllj: stored/two-owners.'
    - type: Drained
      status: 'False'
      lastHeartbeatTime: 2026-12-29T18:08:32Z
      lastTransitionTime: 2026-12-29T18:08:32Z
      reason: EvictingPods
      message: 'Deadline: 2026-12-29T18:10:31Z. Pods left: 1. Held by disruption
        budget stored/two-owners-bzllj: stored/two-owners.'
    - type: Terminating
      status: 'True'
      lastHeartbeatTime: 2026-12-29T18:08:32Z
      lastTransitionTime: 2026-12-29T18:08:32Z
      reason: TerminationRequested
      message: 'EC2 will terminate this Spot Instance. Deadline: 2026-12-29T18:10:31Z.'
    - type: Ready
      status: 'True'
      lastHeartbeatTime: 2026-12-29T18:08:31Z
      lastTransitionTime: 2026-12-29T18:08:31Z
      reason: KubeletReady
      message: kubelet is posting ready status
