# The alerts on each kind of workload. The chart puts the name of its scrape job in place of $JOB.
controller:
  # By section, so that one which cannot be read hides no other.
  - alert: BellwetherCheckBroken
    expr: max by (job, kind, namespace, name, type) (bellwether_section_broken{job="$JOB"})
    for: 5m
    labels: { severity: critical }
    annotations:
      summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} was ready, and now {{ $labels.type }} tells of a resource that is broken or gone.'
      description: Run "bellwether status -n {{ $labels.namespace }} {{ $labels.name }}" to see which resource, and why.

  # A failure keeps Bellwether from looking. It says nothing of the resources.
  - alert: BellwetherCheckFailed
    expr: max by (job, kind, namespace, name, reason) (bellwether_check_condition{job="$JOB", type="Stalled", status="True"})
    for: 5m
    labels: { severity: warning }
    annotations:
      summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} needs a person: {{ $labels.reason }}.'
      description: Its status.failureMessage says what to do. The failure clears by itself once the cause is fixed.

  # Not by reason, or each new reason would start the wait again.
  - alert: BellwetherCheckNotReady
    expr: |
      max by (job, kind, namespace, name) (bellwether_check_condition{job="$JOB", type="Ready", status!="True"})
      unless on (kind, namespace, name) bellwether_check_condition{job="$JOB", type="Stalled", status="True"}
    for: 30m
    labels: { severity: warning }
    annotations:
      summary: '{{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} has not been ready for 30 minutes.'
      description: Run "bellwether status -n {{ $labels.namespace }}" to see which resource, and why.

  - alert: BellwetherControllerDown
    expr: absent(bellwether_leader{job="$JOB"} == 1)
    for: 10m
    labels: { severity: critical, job: $JOB }
    annotations:
      summary: No controller of $JOB is leading, so no check's status can be trusted.
      description: Look at the controller's pods and their logs, and at whether Prometheus can scrape them.

  # A new leader counts from when it took office. The interval has no series on a standby or without
  # checks. A check that has no usable credentials or spec is never probed, and has its own alerts.
  - alert: BellwetherControllerNotLooking
    expr: |
      time() - max by (job, instance) (
        bellwether_last_successful_look_timestamp_seconds{job="$JOB"}
        or bellwether_leader_since_timestamp_seconds{job="$JOB"}
      ) > 2 * max by (job, instance) (bellwether_shortest_interval_seconds{job="$JOB"}) + 60
      unless
        count by (job, instance) (bellwether_check_condition{job="$JOB", type="Ready"})
        == count by (job, instance) (bellwether_check_condition{job="$JOB", type="Ready", reason=~"CredentialsNotFound|InvalidCredentials|AmbientCredentialsNotAllowed|IdentityNotFound|IdentityNotAllowed|OwnerUnconfirmed|InvalidSpec"})
    for: 10m
    labels: { severity: critical }
    annotations:
      summary: The controller of $JOB has checks, and gets no answer from the cloud for any.
      description: Its log and the checks' lastError name the cause. Look at DNS, proxies and network policies.

  # Late checks come and go as the queue moves, so one scrape without any does not end the wait.
  - alert: BellwetherProbesLate
    expr: max by (job, kind) (max_over_time(bellwether_late_checks{job="$JOB"}[5m])) > 0
    for: 15m
    labels: { severity: warning }
    annotations:
      summary: '{{ $value }} {{ $labels.kind }}s are so overdue that their status may be stale.'
      description: Raise controller.cloudQps, lengthen the intervals, or give the controller more CPU.

  - &throttled
    alert: BellwetherThrottled
    expr: |
      sum by (job) (rate(bellwether_cloud_calls_total{job="$JOB", result="throttled"}[10m]))
      / sum by (job) (rate(bellwether_cloud_calls_total{job="$JOB"}[10m])) > 0.1
    for: 15m
    labels: { severity: warning }
    annotations:
      summary: The cloud throttles over a tenth of the calls of $JOB.
      description: Lower the chart's cloudQps, lengthen the intervals, or find what else uses the account's quota.

  - &failing
    alert: BellwetherWritesFailing
    expr: sum by (job, instance, node, controller) (rate(bellwether_passes_total{job="$JOB", result="error"}[5m])) > 0
    for: 10m
    labels: { severity: warning }
    annotations:
      summary: '{{ $labels.instance }} of $JOB keeps failing to record what it sees.'
      description: Its log has the API server's answer. Look at RBAC and at admission webhooks.

nodeAgent:
  - alert: BellwetherAgentDown
    expr: up{job="$JOB"} == 0 or absent(up{job="$JOB"})
    for: 10m
    labels: { severity: warning }
    annotations:
      summary: An agent of $JOB does not answer, so its node would miss a notice.
      description: Look at the pod and its log, and at whether Prometheus can reach its port.

  # The timestamp is 0 until the first answer, which on Azure can take two minutes.
  - &blind
    alert: BellwetherAgentNotPolling
    expr: time() - min by (job, instance, node) (bellwether_last_successful_poll_timestamp_seconds{job="$JOB"}) > 300
    for: 5m
    labels: { severity: warning }
    annotations:
      summary: The agent on {{ $labels.node }} gets no answer from the cloud, and would miss a notice.
      description: Its log names the source and the cause.

  - *failing

clusterAgent:
  - alert: BellwetherAgentDown
    expr: absent(bellwether_leader{job="$JOB"} == 1)
    for: 10m
    labels: { severity: warning, job: $JOB }
    annotations:
      summary: No agent of $JOB is leading, so every node would miss its notices.
      description: Look at the agent's pods and their logs, and at whether Prometheus can scrape them.

  - *blind

  - &unwatched
    alert: BellwetherNodesUnwatched
    expr: max by (job, reason) (bellwether_unwatched_nodes{job="$JOB"}) > 0
    for: 15m
    labels: { severity: warning }
    annotations:
      summary: 'Some nodes would miss their notices: {{ $labels.reason }}.'
      description: The log of $JOB names them. Look at their providerID, and at the region or project that it was given.

  - *throttled
  - *failing

coordinator:
  - alert: BellwetherCoordinatorDown
    expr: absent(bellwether_leader{job="$JOB"} == 1)
    for: 10m
    labels: { severity: warning, job: $JOB }
    annotations:
      summary: No coordinator of $JOB is leading, so no replacement starts first, no turn is given and no hook is completed.
      description: Look at the coordinator's pods and their logs, and at whether Prometheus can scrape them.

  - *blind
  - *unwatched
  - *throttled
  - *failing

# For whichever workload coordinates.
coordinating:
  # No timer ends a turn, so a long one matters only while others wait. A node that is paused, or
  # whose window has not come, does not count as waiting.
  - alert: BellwetherTurnStuck
    expr: |
      (
        max by (job) (bellwether_oldest_turn_seconds{job="$JOB", state="granted"}) > 2400
        and max by (job) (bellwether_turns{job="$JOB", state="waiting"}) > 0
      ) or (
        max by (job) (bellwether_oldest_turn_seconds{job="$JOB", state="waiting"}) > 600
        and max by (job) (max_over_time(bellwether_turns{job="$JOB", state="granted"}[10m])) == 0
      )
    for: 5m
    labels: { severity: warning }
    annotations:
      summary: Nodes wait to drain, and $JOB gives no turn, or one has lasted over 40 minutes.
      description: Run "bellwether status" to see who drains, and why the others wait. A node that "bellwether drain" asked for keeps its turn until it is uncordoned.

  - alert: BellwetherHookStuck
    expr: |
      max by (job, state) (
        bellwether_oldest_hook_seconds{job="$JOB", state="completing"} > 240
        or bellwether_oldest_hook_seconds{job="$JOB", state="launching"} > 840
      )
    for: 1m
    labels: { severity: critical }
    annotations:
      summary: A lifecycle hook is stuck {{ $labels.state }}, and holds its instance.
      description: If completing, the coordinator's log has the cloud's answer. If launching, a new instance has no Ready Node.

# For the coordinator, which outlives the nodes, or else for the agents. A series goes with its node.
# $TOTAL is sum for agents, and max for coordinators: in a dry run each replica counts every Node.
nodes:
  # The gauge itself waits for a minute without progress, and someone must still have time to act.
  - alert: BellwetherDrainBlocked
    expr: max by (job, node) (bellwether_drain_blocked{job="$JOB"}) == 1
    labels: { severity: warning }
    annotations:
      summary: The drain of {{ $labels.node }} makes no progress, or will not fit before its deadline.
      description: Its DrainBlocked Event names the cause, such as a PodDisruptionBudget or a replacement that cannot be scheduled.

  - alert: BellwetherDrainDeadlineMissed
    expr: max by (job, node) (max_over_time(bellwether_drain_deadline_missed{job="$JOB"}[15m])) == 1
    labels: { severity: critical }
    annotations:
      summary: Pods were still on {{ $labels.node }} at the deadline of its drain.
      description: Its Drained condition names them, and what held them. Look at their PodDisruptionBudgets and grace periods.

  # Not those that were marked long ago, as a stopped machine stays so.
  - alert: BellwetherManyNodesTerminating
    expr: |
      count by (job) (
        time() - max by (job, node) (max_over_time(bellwether_node_terminating_timestamp_seconds{job="$JOB"}[10m])) < 600
      ) >= clamp_min(0.2 * max_over_time($TOTAL by (job) (bellwether_nodes{job="$JOB"})[10m:1m]), 3)
    labels: { severity: critical }
    annotations:
      summary: '{{ $value }} nodes have begun to terminate within 10 minutes, a fifth of the cluster or more.'
      description: Run "bellwether status" to see why, and check that their replacements are coming.
