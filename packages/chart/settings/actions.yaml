# What is done about a notice. The agent has these, and a coordinator beside it inherits them.
settings:
  action:
    default: mark
    flag: true
    help: Mark, cordon or drain a node that is about to be taken away
    schema: &action { enum: [mark, cordon, drain] }
  onMaintenance:
    default: mark
    flag: true
    help: The same, for a node that has maintenance coming
    schema: *action
  onRebalance:
    default: mark
    flag: true
    help: The same, for a spot node that is at risk
    schema: *action
  maintenanceLead:
    default: 10m
    flag: true
    help: How long before maintenance its cordon or drain starts
    schema: duration
  drainDelay:
    default: 0s
    flag: true
    help: Before a drain, takes the node out of load balancers and waits this long
    schema: duration
  drainTimeout:
    default: ''
    flag: true
    help: The deadline of a drain whose notice has none. If empty, such a drain waits for every pod
    schema: optionalDuration
  deleteAtDeadline:
    default: false
    flag: true
    help: At the deadline, deletes the pods that a disruption budget holds
  dryRun:
    default: false
    flag: true
    help: Logs what would be done. It then gets no right to write
