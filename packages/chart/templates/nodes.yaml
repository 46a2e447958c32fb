{{- /* The agent and the coordinator. */}}
{{- range without (include "bellwether.installed" . | fromYaml).names "controller" }}
{{- $of := include "bellwether.component" (list $ .) | fromYaml }}
{{- $values := $of.values }}
{{- include "bellwether.serviceAccount" $of }}

{{- if $of.mayDrain }}
{{- include "bellwether.grant" (list $of "pause" "kube-public" (list (list "" "configmaps" "list watch" (list "bellwether-pause")))) }}
{{- end }}

{{- if and (include "bellwether.isOpenShift" $) (or $values.hostNetwork $of.usesKubelet) }}
{{- /* The constraint is for the pod's service account, whatever credentials the program uses. */}}
{{- $constraint := list "security.openshift.io" "securitycontextconstraints" "use" (list ($of.usesKubelet | ternary "privileged" "hostnetwork-v2")) }}
{{- include "bellwether.grant" (list (omit $of "usesKubelet") "openshift" $of.namespace (list $constraint)) }}
{{- end }}

{{- if not $of.usesKubelet }}
{{- $rules := list (list "" "nodes" "get list watch") }}
{{- if $of.mayDrain }}
{{- $rules = concat $rules (list (list "" "pods" "list watch") (list "" "persistentvolumeclaims persistentvolumes" "get")) }}
{{- end }}
{{- if $of.coordinates }}
{{- $rules = concat $rules (list
  (list "" "services persistentvolumeclaims" "list watch")
  (list "apps" "deployments statefulsets" "list watch")
  (list "policy" "poddisruptionbudgets" "list watch")
) }}
{{- end }}
{{- if not $values.dryRun }}
{{- /* Whatever its actions are now, it lifts the cordons of earlier ones. */}}
{{- $rules = append $rules (list "" "nodes nodes/status" "patch") }}
{{- /* Events about Nodes live in `default`, and those about pods beside the pods. */}}
{{- $events := list "" "events" "create" }}
{{- if $of.mayDrain }}{{ $rules = concat $rules (list $events (list "" "pods/eviction" "create")) }}
{{- else }}{{ include "bellwether.grant" (list $of "events" "default" (list $events)) }}
{{- end }}
{{- /* Some clusters let only those who may delete a pod change its owners. The policy refuses the deletion itself. */}}
{{- if $of.mayPatchPods }}{{ $rules = append $rules (list "" "pods" "patch delete") }}
{{- else if $of.mayDeletePods }}{{ $rules = append $rules (list "" "pods" "delete") }}
{{- end }}
{{- if $of.coordinates }}
{{- $lease := $of.cloud.lease | default (dict "name" (printf "bellwether-coordinator-%s" (trimPrefix "bellwether-" $of.facts.name)) "scope" list) }}
{{- include "bellwether.grantLease" (list $of $lease.name $lease.scope) }}
{{- end }}
{{- end }}
{{- include "bellwether.grant" (list $of "" "" $rules) }}
{{- end }}

{{- include ($of.isPerNode | ternary "bellwether.daemonSet" "bellwether.deployment") $of }}
{{- end }}
