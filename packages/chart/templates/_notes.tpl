{{/* Helm prints only templates/NOTES.txt, so each chart has one that includes this. */}}
{{- define "bellwether.notes" -}}
{{- $namespace := .Release.Namespace -}}
{{ .Chart.Name }} {{ .Chart.AppVersion }} is installed. To see its pods:

  kubectl -n {{ $namespace }} get pods -l app.kubernetes.io/instance={{ .Release.Name }}
{{- range (include "bellwether.installed" . | fromYaml).names }}
{{- $of := include "bellwether.component" (list $ .) | fromYaml }}
{{- $values := $of.values }}
{{- if eq . "controller" }}

The controller has nothing to do until there is a check. To see the checks:

  kubectl get {{ $of.facts.plural }} {{ with $values.namespace }}-n {{ . }}{{ else }}-A{{ end }}
{{- else if $values.dryRun }}

The {{ . }} is in a dry run: it logs what it would do, and writes nothing.
{{- else if $of.cordons }}

The {{ . }} will {{ $values.action }} a node for a termination, {{ $values.onMaintenance }} it for maintenance, and {{ $values.onRebalance }} it for a rebalance.
{{- else if or (eq . "agent") $of.cloud.findsNotices }}

The {{ . }} only marks Nodes with conditions. To move their pods too, set {{ . }}.action=drain.
{{- end }}
{{- if and (eq . "coordinator") (not $values.dryRun) }}

The coordinator gives turns to drain, {{ $values.maxDraining }} of the nodes at a time.
{{- end }}
{{- if and $of.isPerNode (has "drain" (list $values.onMaintenance $values.onRebalance)) (not $values.waitForTurn) }}
Nodes that share a maintenance window will all drain at once. To have them take turns, set coordinator.enabled=true.
{{- end }}
{{- if or $values.hostNetwork $of.usesKubelet }}
Its pods need the pod security level "privileged". If none appears, run:

  kubectl label namespace {{ $namespace }} pod-security.kubernetes.io/enforce=privileged --overwrite
{{- end }}
{{- end }}
{{- if not (or .Values.image.registry .Values.image.repository) }}

The image {{ include "bellwether.image" . }} names no registry. Unless the nodes have it already, set image.registry.
{{- end }}
{{- if not .Values.monitoring.alerts }}

Nothing will tell you if Bellwether stops. With the Prometheus operator, set monitoring.podMonitor and monitoring.alerts.
{{- end }}
{{- end }}
