{{- /*
After an uninstall, takes the cordons and marks off the Nodes, and attaches the detached pods. By then
the programs have lost their rights, so they cannot mark again.
*/}}
{{- $writers := list }}
{{- range without (include "bellwether.installed" . | fromYaml).names "controller" }}
{{- $of := include "bellwether.component" (list $ .) | fromYaml }}
{{- if not $of.values.dryRun }}{{ $writers = append $writers $of }}{{ end }}
{{- end }}
{{- if $writers }}
{{- /* It runs where the coordinator can, or else the agents, and on a cordoned node too: all may be. */}}
{{- $of := omit (last $writers) "usesKubelet" }}
{{- $cordon := dict "key" "node.kubernetes.io/unschedulable" "operator" "Exists" "effect" "NoSchedule" }}
{{- $tolerations := list $cordon }}
{{- /* A toleration of every taint would put it on a dead node. */}}
{{- range $of.values.tolerations }}{{ if .key }}{{ $tolerations = append $tolerations . }}{{ end }}{{ end }}
{{- $_ := set $of.values "tolerations" $tolerations }}
{{- $name := printf "%s-cleanup" (include "bellwether.fullname" .) }}
{{- $labels := merge (dict "app.kubernetes.io/component" "cleanup") $of.labels }}
{{- $hook := dict "helm.sh/hook" "post-delete" "helm.sh/hook-delete-policy" "before-hook-creation,hook-succeeded,hook-failed" }}
{{- $_ := set $of "globalName" (printf "%s.%s" $name .Release.Namespace) }}
{{- $_ := set $of "serviceAccount" (dict "name" $name) }}
{{- $_ := set $of "labels" $labels }}
{{- $_ := set $of "annotations" $hook }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {{- dict "name" $name "namespace" $of.namespace "labels" $labels "annotations" $hook | toYaml | nindent 2 }}
{{- include "bellwether.grant" (list $of "" "" (list
  (list "" "nodes" "get list patch")
  (list "" "nodes/status" "patch")
  (list "" "pods" "list patch delete")
)) }}
{{- include "bellwether.grant" (list $of "pause" "kube-public" (list (list "" "configmaps" "list delete" (list "bellwether-pause")))) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- /* It becomes a label's value. */}}
  name: {{ include "bellwether.fullname" . | trunc 55 | trimSuffix "-" }}-cleanup
  namespace: {{ quote $of.namespace }}
  labels: {{- toYaml $labels | nindent 4 }}
  annotations: {{- merge (dict "helm.sh/hook-weight" "1" "helm.sh/hook-output-log-policy" "hook-failed") $hook | toYaml | nindent 4 }}
spec:
  {{- /* A pod that cannot start ends the uninstall with an error, well within Helm's five minutes. */}}
  activeDeadlineSeconds: 120
  backoffLimit: 2
  template:
    metadata:
      labels: {{- toYaml $labels | nindent 8 }}
      {{- /* A mesh's sidecar would outlive it. */}}
      annotations: { sidecar.istio.io/inject: 'false', linkerd.io/inject: disabled }
    spec:
      restartPolicy: Never
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      {{- include "bellwether.podFields" (list $of "priorityClassName" "nodeSelector" "tolerations" "affinity") | indent 4 }}
      containers:
        - name: cleanup
          image: {{ quote $of.imageName }}
          imagePullPolicy: {{ $of.image.pullPolicy }}
          args: [cleanup]
          resources: { requests: { cpu: 10m, memory: 64Mi } }
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
{{- end }}
