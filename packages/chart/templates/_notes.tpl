{{/* Helm prints only templates/NOTES.txt, so each chart has one that includes this. */}}
{{- define "bellwether.notes" -}}
{{- $namespace := .Release.Namespace -}}
{{- $installed := (include "bellwether.installed" . | fromYaml).names -}}
{{- $done := dict "mark" "only given a Node condition" "cordon" "cordoned" "drain" "drained" -}}
{{ .Chart.Name }} {{ .Chart.AppVersion }} is installed. To see its pods:

  kubectl -n {{ $namespace }} get pods -l app.kubernetes.io/instance={{ .Release.Name }}
{{- range $installed }}
{{- $of := include "bellwether.component" (list $ .) | fromYaml }}
{{- $values := $of.values }}
{{- if eq . "controller" }}

The controller has nothing to do until there is a check. To see the checks:

  kubectl get {{ $of.facts.plural }} {{ with $values.namespace }}-n {{ . }}{{ else }}-A{{ end }}
{{- else if $values.dryRun }}

The {{ . }} is in a dry run: it logs what it would do, and writes nothing.
{{- else }}
{{- if or (eq . "agent") $of.cloud.findsNotices }}

When the {{ . }} finds a notice, its node is:
  {{ get $done $values.action }} for a termination
  {{ get $done ($values.onMaintenance | default $values.action) }} for maintenance
  {{ get $done $values.onRebalance }} for a rebalance
{{- end }}
{{- if $of.coordinates }}

Drains that can wait take turns, {{ $values.maxDraining }} of the nodes at a time.
{{- if $values.replacePods }}
A pod that its Deployment cannot spare is evicted once its replacement is ready.
{{- else if $.Values.coordinator.replacePods }}
No replacement is started first: coordinator.replacePods is off without {{ . }}.admissionPolicy, which alone confines the right to change pods.
{{- end }}
{{- if not $of.notifySecret }}
Nobody is told of a drain. To be told, put a webhook's URL in a Secret, under the key "url", and set notify.secret.name.
{{- end }}
{{- else if and $of.mayDrain (not $values.waitForTurn) }}
With no coordinator, no replacement is started first, and nodes that share a maintenance window all drain at once.
{{- end }}
{{- end }}
{{- if and (or $values.hostNetwork $of.usesKubelet) (not (include "bellwether.isOpenShift" $)) }}

The agent's pods need the pod security level "privileged". If none appears, run:

  kubectl label namespace {{ $namespace }} pod-security.kubernetes.io/enforce=privileged --overwrite
{{- end }}
{{- end }}
{{- with include "bellwether.cloud.notes" (dict "values" .Values "installed" $installed) | trim }}

{{ . }}
{{- end }}
{{- if not (or .Values.image.registry .Values.image.repository) }}

The image {{ include "bellwether.image" . }} names no registry. Unless the nodes have it already, set image.registry.
{{- end }}
{{- if not .Values.monitoring.alerts }}

Nothing will tell you if Bellwether stops. With the Prometheus operator, set monitoring.podMonitor and monitoring.alerts.
{{- end }}
{{- end }}
