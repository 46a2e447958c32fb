all:
  controller:
    - bellwether_check_condition gauge
    - bellwether_check_condition{kind}
    - bellwether_check_condition{namespace}
    - bellwether_check_condition{name}
    - bellwether_check_condition{reason}
    - bellwether_check_condition{status}
    - bellwether_check_condition{type}
    - bellwether_cloud_calls_total counter
    - bellwether_cloud_calls_total{operation}
    - bellwether_cloud_calls_total{result}
    - bellwether_last_successful_look_timestamp_seconds gauge
    - bellwether_last_successful_look_timestamp_seconds{kind}
    - bellwether_leader gauge
    - bellwether_leader_since_timestamp_seconds gauge
    - bellwether_looks_total counter
    - bellwether_looks_total{kind}
    - bellwether_looks_total{result}
    - bellwether_passes_total counter
    - bellwether_passes_total{controller}
    - bellwether_passes_total{result}
    - bellwether_queue_depth gauge
    - bellwether_queue_depth{controller}
    - bellwether_shortest_interval_seconds gauge
    - bellwether_shortest_interval_seconds{kind}
  agent:
    - bellwether_last_successful_poll_timestamp_seconds gauge
    - bellwether_node_actions_total counter
    - bellwether_node_actions_total{step=Acknowledged}
    - bellwether_node_actions_total{step=Cordoned}
    - bellwether_node_actions_total{step=DrainIncomplete}
    - bellwether_node_actions_total{step=DrainStarted}
    - bellwether_node_actions_total{step=Drained}
    - bellwether_node_actions_total{step=EvictionRefused}
    - bellwether_node_actions_total{step=ExcludedFromLoadBalancers}
    - bellwether_node_actions_total{step=PodDeleted}
    - bellwether_node_actions_total{step=PodEvicted}
    - bellwether_node_actions_total{step=ReturnedToLoadBalancers}
    - bellwether_node_actions_total{step=Uncordoned}
    - bellwether_notice_to_mark_seconds histogram
    - bellwether_notice_to_mark_seconds_bucket{condition}
    - bellwether_notice_to_mark_seconds_bucket{le=+Inf}
    - bellwether_notice_to_mark_seconds_bucket{le=0.005}
    - bellwether_notice_to_mark_seconds_bucket{le=0.01}
    - bellwether_notice_to_mark_seconds_bucket{le=0.025}
    - bellwether_notice_to_mark_seconds_bucket{le=0.05}
    - bellwether_notice_to_mark_seconds_bucket{le=0.1}
    - bellwether_notice_to_mark_seconds_bucket{le=0.25}
    - bellwether_notice_to_mark_seconds_bucket{le=1}
    - bellwether_notice_to_mark_seconds_bucket{le=30}
    - bellwether_notice_to_mark_seconds_bucket{le=5}
    - bellwether_notice_to_mark_seconds_count{condition}
    - bellwether_notice_to_mark_seconds_sum{condition}
    - bellwether_passes_total counter
    - bellwether_passes_total{controller}
    - bellwether_passes_total{result}
    - bellwether_polls_total counter
    - bellwether_polls_total{result}
    - bellwether_queue_depth gauge
    - bellwether_queue_depth{controller}
aws:
  controller: []
  agent:
    - bellwether_last_successful_poll_timestamp_seconds{source=auto-scaling}
    - bellwether_last_successful_poll_timestamp_seconds{source=rebalance}
    - bellwether_last_successful_poll_timestamp_seconds{source=scheduled-maintenance}
    - bellwether_last_successful_poll_timestamp_seconds{source=spot-instance-action}
    - bellwether_last_successful_poll_timestamp_seconds{source=spot-termination-time}
    - bellwether_polls_total{source=auto-scaling}
    - bellwether_polls_total{source=rebalance}
    - bellwether_polls_total{source=scheduled-maintenance}
    - bellwether_polls_total{source=spot-instance-action}
    - bellwether_polls_total{source=spot-termination-time}
azure:
  controller: []
  agent:
    - bellwether_last_successful_poll_timestamp_seconds{source=scheduled-events}
    - bellwether_polls_total{source=scheduled-events}
openstack:
  controller: []
  agent:
    - bellwether_cloud_calls_total counter
    - bellwether_cloud_calls_total{operation}
    - bellwether_cloud_calls_total{result}
    - bellwether_last_successful_poll_timestamp_seconds{source=nova}
    - bellwether_leader gauge
    - bellwether_leader_since_timestamp_seconds gauge
    - bellwether_polls_total{source=nova}
    - bellwether_unwatched_nodes gauge
    - bellwether_unwatched_nodes{reason}
