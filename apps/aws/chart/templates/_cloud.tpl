{{/* What AWS adds to the shared templates. Each takes the values of its component. */}}

{{- define "bellwether-aws.cloud.controller" }}
clusterApi:
  parents: [clusters, machinepools]
  namespaced: [awsclusters, awsmachinepools]
  clusterScoped: [awsclusterstaticidentities, awsclusterroleidentities, awsclustercontrolleridentities]
  owned: [awsclusters]
  hasIdentities: true
{{- include "bellwether-aws.identity" . }}
{{- end }}

{{- define "bellwether-aws.cloud.agent" }}
{{- if and .metadataIpv6 .metadataUrl }}
{{- fail "agent.metadataIpv6 and agent.metadataUrl both say where the metadata service is. Set one." }}
{{- end }}
{{- end }}

{{- define "bellwether-aws.cloud.coordinator" }}
{{- $findsNotices := or .queueUrl .pollCloud }}
{{- if and (or .lifecycleHooks .launchHooks) (not $findsNotices) }}
{{- fail "Hooks need coordinator.pollCloud or coordinator.queueUrl, to learn that an instance waits." }}
{{- end }}
{{- if and .lifecycleHooks (ne .action "drain") }}
{{- fail "coordinator.lifecycleHooks are completed when a drain ends. Set coordinator.action or agent.action to drain." }}
{{- end }}
{{- if or $findsNotices .outOfService }}
{{- $_ := required "To call AWS, the coordinator needs coordinator.region." .region }}
findsNotices: {{ not (empty $findsNotices) }}
{{- include "bellwether-aws.identity" . }}
{{- else if or .region .workloadIdentity.roleArn }}
{{- fail "The coordinator needs a region and a role only with coordinator.pollCloud, coordinator.queueUrl or coordinator.outOfService. Set one of those, or leave them out." }}
{{- end }}
{{- end }}

{{- define "bellwether-aws.identity" }}
{{- with .workloadIdentity.roleArn }}
serviceAccountAnnotations:
  eks.amazonaws.com/role-arn: {{ quote . }}
{{- end }}
{{- end }}

{{/* What is not protected yet. It takes the chart's `values`, and the components that are `installed`. */}}
{{- define "bellwether-aws.cloud.notes" }}
{{- if and (without .installed "controller") (not (and (has "coordinator" .installed) .values.coordinator.lifecycleHooks)) }}
One step is left in AWS: without a lifecycle hook, Auto Scaling does not wait for the drain of a scale-in.
Unless something else drains those nodes, as in EKS's managed node groups, add a termination hook to each group.
Then set coordinator.lifecycleHooks, coordinator.pollCloud and coordinator.region, and give the coordinator a role.
{{- end }}
{{- end }}
