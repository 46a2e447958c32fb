# What 0.1.0 left on a Node when it was stopped. Fields that are not its own are left out.
kind: Node
apiVersion: v1
metadata:
  name: stored-turn
  creationTimestamp: 2026-12-29T18:08:31Z
  labels:
    kubernetes.io/hostname: stored-turn
    node-restriction.kubernetes.io/bellwether-turn: '1798567714'
    pool: stored
  annotations:
    bellwether.dev/cordoned-for: MaintenanceScheduled
    bellwether.dev/turn: '{"workloads":[{"namespace":"stored","uid":"turn","pods":1}],"untilOver":false}'
    notices.bellwether.dev/ec2-metadata:
      '[{"source":"scheduled-maintenance","id":"instance-event-0d59937288b749b32","kind":"maintenance","type":"system-reboot","description":"EC2
      has scheduled system-reboot (instance-event-0d59937288b749b32): scheduled
      reboot","deadline":"2026-12-29T18:38:31Z","action":"drain","actionAt":"2026-12-29T17:38:31Z","waitsForTurn":true,"since":"2026-12-29T18:08:32Z","expires":"2026-12-30T18:38:31Z"}]'
  managedFields:
    - manager: bellwether
      operation: Update
      apiVersion: v1
      time: 2026-12-29T18:08:34Z
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            f:bellwether.dev/cordoned-for: {}
            f:bellwether.dev/turn: {}
          f:labels:
            f:node-restriction.kubernetes.io/bellwether-turn: {}
        f:spec:
          f:unschedulable: {}
    - manager: bellwether
      operation: Update
      apiVersion: v1
      time: 2026-12-29T18:08:34Z
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:annotations:
            .: {}
            f:notices.bellwether.dev/ec2-metadata: {}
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
            'k:{"type":"MaintenanceScheduled"}':
              .: {}
              f:lastHeartbeatTime: {}
              f:lastTransitionTime: {}
              f:message: {}
              f:reason: {}
              f:status: {}
              f:type: {}
      subresource: status
spec:
  providerID: aws:///eu-west-1a/i-00000000000000002
  unschedulable: true
status:
  conditions:
    - type: DrainInProgress
      status: 'True'
      lastHeartbeatTime: 2026-12-29T18:08:34Z
      lastTransitionTime: 2026-12-29T18:08:34Z
      reason: EvictingPods
      message: 'Deadline: 2026-12-29T18:38:31Z. Pods left: 1. Held by disruption
        budget stored/turn-xf6rl: stored/turn.'
    - type: Drained
      status: 'False'
      lastHeartbeatTime: 2026-12-29T18:08:34Z
      lastTransitionTime: 2026-12-29T18:08:32Z
      reason: EvictingPods
      message: 'Deadline: 2026-12-29T18:38:31Z. Pods left: 1. Held by disruption
        budget stored/turn-xf6rl: stored/turn.'
    - type: MaintenanceScheduled
      status: 'True'
      lastHeartbeatTime: 2026-12-29T18:08:32Z
      lastTransitionTime: 2026-12-29T18:08:32Z
      reason: SystemReboot
      message: 'EC2 has scheduled system-reboot (instance-event-0d59937288b749b32):
        scheduled reboot. Deadline: 2026-12-29T18:38:31Z.'
    - type: Ready
      status: 'True'
      lastHeartbeatTime: 2026-12-29T18:08:31Z
      lastTransitionTime: 2026-12-29T18:08:31Z
      reason: KubeletReady
      message: kubelet is posting ready status
