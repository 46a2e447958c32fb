{{- $monitoring := .Values.monitoring }}
{{- $installed := (include "bellwether.installed" . | fromYaml).names }}
{{- range $command := $installed }}
{{- $component := include "bellwether.component" (list $ $command) | fromYaml }}
{{- $metadata := dict "name" $component.name "namespace" $component.namespace "labels" (merge dict $component.ownLabels ($monitoring.labels | default dict) $component.labels) }}

{{- if $monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  selector:
    matchLabels: {{- toYaml $component.selector | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      {{- /* Or the pod's namespace would take the place of the check's. */}}
      honorLabels: true
      relabelings:
        - { action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node }
{{- end }}

{{- /* The operator names a PodMonitor's job so. */}}
{{- $job := printf "%s/%s" $component.namespace $component.name }}
{{- $role := eq $command "agent" | ternary (printf "%sAgent" $component.facts.agentOf) $command }}
{{- $all := $.Files.Get "generated/alerts.yaml" | replace "$JOB" $job | replace "$TOTAL" ($component.coordinates | ternary "max" "sum") | fromYaml }}
{{- $alerts := get $all $role }}
{{- if $component.coordinates }}{{ $alerts = concat $alerts $all.coordinating $all.nodes }}
{{- else if and (eq $command "agent") (not (has "coordinator" $installed)) }}{{ $alerts = concat $alerts $all.nodes }}
{{- end }}
{{- if $monitoring.alerts }}
{{- range $alerts }}
{{- $_ := set .annotations "runbook_url" (printf "%s/reference/metrics.md#%s" (trimSuffix "/" $monitoring.docsUrl) (lower .alert)) }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  groups:
    - name: {{ $component.name }}
      rules: {{- toYaml $alerts | nindent 8 }}
{{- end }}
{{- end }}

{{- if $monitoring.dashboard }}
{{- /* It finds its jobs by the chart's name, which an override or an alias takes out of them. */}}
{{- $chart := (.Files.Get "generated/facts.yaml" | fromYaml).name }}
{{- $jobs := printf ".*%s.*" $chart }}
{{- $ownJobs := printf "%s|.*/%s-(controller|agent|coordinator)" $jobs (include "bellwether.fullname" .) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "bellwether.fullname" . }}-dashboard
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge dict ($monitoring.dashboardLabels | default dict) (.Values.commonLabels | default dict) | toYaml | nindent 4 }}
data:
  {{ $chart }}.json: | {{- .Files.Get "generated/dashboard.json" | replace $jobs $ownJobs | nindent 4 }}
{{- end }}
