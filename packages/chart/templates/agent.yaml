{{- if .Values.agent.enabled }}
{{- $agent := include "bellwether.component" (list . "agent") | fromYaml }}
{{- $values := $agent.values }}
{{- include "bellwether.serviceAccount" $agent }}

{{- if not $agent.usesKubelet }}
{{- $actions := list $values.action $values.onMaintenance $values.onRebalance }}
{{- $drains := has "drain" $actions }}
{{- $rules := list (list "" "nodes" "get list watch") }}
{{- if $drains }}{{ $rules = append $rules (list "" "pods" "list watch") }}{{ end }}
{{- if not $values.dryRun }}
{{- $rules = append $rules (list "" "nodes/status" "patch") }}
{{- if or $drains (has "cordon" $actions) }}{{ $rules = append $rules (list "" "nodes" "patch") }}{{ end }}
{{- if $drains }}{{ $rules = append $rules (list "" "pods/eviction" "create") }}{{ end }}
{{- if and $drains $values.deleteAtDeadline }}{{ $rules = append $rules (list "" "pods" "delete") }}{{ end }}
{{- /* Events about Nodes live in `default`, and those about pods beside the pods. */}}
{{- $events := list "" "events" "create" }}
{{- if $drains }}{{ $rules = append $rules $events }}
{{- else }}{{ include "bellwether.grant" (list $agent "events" "default" (list $events)) }}
{{- end }}
{{- with $agent.cloud.lease }}
{{- include "bellwether.grantLease" (list $agent .name .scope) }}
{{- end }}
{{- end }}
{{- include "bellwether.grant" (list $agent "" "" $rules) }}
{{- end }}

{{- if $agent.isPerNode }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {{- include "bellwether.metadata" $agent | nindent 2 }}
spec:
  selector:
    matchLabels: {{- toYaml $agent.selector | nindent 6 }}
  updateStrategy:
    rollingUpdate: { maxUnavailable: 10% }
  template: {{- include "bellwether.pod" $agent | nindent 4 }}
{{- else }}
{{- include "bellwether.deployment" $agent }}
{{- end }}
{{- end }}
