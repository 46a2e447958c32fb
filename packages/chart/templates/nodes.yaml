{{- /* The agent and the coordinator. */}}
{{- range without (include "bellwether.installed" . | fromYaml).names "controller" }}
{{- $of := include "bellwether.component" (list $ .) | fromYaml }}
{{- $values := $of.values }}
{{- include "bellwether.serviceAccount" $of }}

{{- if not $of.usesKubelet }}
{{- $rules := list (list "" "nodes" "get list watch") }}
{{- if $of.drains }}{{ $rules = append $rules (list "" "pods" "list watch") }}{{ end }}
{{- if not $values.dryRun }}
{{- /* A turn for an agent's drain ends when the pods' replacements are ready. */}}
{{- if and (eq $of.command "coordinator") (not $of.drains) }}{{ $rules = append $rules (list "" "pods" "list") }}{{ end }}
{{- $rules = append $rules (list "" "nodes/status" "patch") }}
{{- /* Whatever its actions, a coordinator gives turns, and lifts the cordons and taints that have outlived their cause. */}}
{{- if or $of.cordons $of.coordinates }}{{ $rules = append $rules (list "" "nodes" "patch") }}{{ end }}
{{- if $of.drains }}{{ $rules = append $rules (list "" "pods/eviction" "create") }}{{ end }}
{{- if and $of.drains $values.deleteAtDeadline }}{{ $rules = append $rules (list "" "pods" "delete") }}{{ end }}
{{- /* Events about Nodes live in `default`, and those about pods beside the pods. */}}
{{- $events := list "" "events" "create" }}
{{- if $of.drains }}{{ $rules = append $rules $events }}
{{- else }}{{ include "bellwether.grant" (list $of "events" "default" (list $events)) }}
{{- end }}
{{- if $of.coordinates }}
{{- $lease := $of.cloud.lease | default (dict "name" "bellwether-coordinator" "scope" list) }}
{{- include "bellwether.grantLease" (list $of $lease.name $lease.scope) }}
{{- end }}
{{- end }}
{{- include "bellwether.grant" (list $of "" "" $rules) }}
{{- end }}

{{- include ($of.isPerNode | ternary "bellwether.daemonSet" "bellwether.deployment") $of }}
{{- end }}
