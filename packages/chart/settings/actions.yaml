# What is done about a notice. The agent has these, and a coordinator beside it inherits them.
settings:
  action:
    default: drain
    flag: true
    help: What to do to a node that is about to be taken away. One of mark (only set its Node condition), cordon and drain
    schema: &action { enum: [mark, cordon, drain] }
  onMaintenance:
    default: ''
    flag: true
    help: The action for a node that has maintenance coming. If empty, it follows `action`
    schema: { enum: ['', mark, cordon, drain] }
  onRebalance:
    default: mark
    flag: true
    help: The action for a spot node that is at risk
    schema: *action
  maintenanceLead:
    default: 1h
    flag: true
    help: How long before maintenance its cordon or drain starts. It starts earlier if a grace period or the queue needs that
    schema: duration
  drainDelay:
    default: 0s
    flag: true
    help: How long a drain waits once the node is out of load balancers
    schema: duration
  drainTimeout:
    default: ''
    flag: true
    help: The deadline of a drain whose notice has none. If empty, such a drain waits for every pod, or for its lifecycle hook's timeout
    schema: optionalDuration
  deleteAtDeadline:
    default: false
    flag: true
    help: Deletes a pod that a PodDisruptionBudget still holds at its last safe moment
  dryRun:
    default: false
    flag: true
    help: Logs what would be done, and gets no right to write
