# The Events that are no step of a drain. docs.test.ts holds this list to the source.
- reason: HookCompleted
  object: a Node on AWS
  type: Normal
  meaning: A lifecycle hook was completed, so Auto Scaling goes on. The message says why.
- reason: StatusContested
  object: a check, or a Cluster API object
  type: Warning
  meaning: Another writer keeps changing its status. Let only one controller write it.
- reason: CannotBind
  object: a Cluster API object
  type: Warning
  meaning: No check can be made for it. The message names what is missing.
- reason: CheckContested
  object: a Cluster API object
  type: Warning
  meaning: Another writer keeps changing or deleting its check. Let only one release select it.
- reason: OnlyObserved
  object: a Cluster API object
  type: Warning
  meaning: It asks Bellwether to write its status, but gets only a check. The message says why.
- reason: FailureCleared
  object: a Cluster or MachinePool
  type: Normal
  meaning: A stale failure was cleared, since the infrastructure is ready again.
