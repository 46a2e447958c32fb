{{/* Each takes a component. */}}

{{- define "bellwether.daemonSet" }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {{- include "bellwether.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels: {{- toYaml .selector | nindent 6 }}
  {{- /* Helm merges the default's rollingUpdate into any strategy. */}}
  {{- with .values.updateStrategy }}
  updateStrategy: {{- eq (toString .type) "OnDelete" | ternary (pick . "type") . | toYaml | nindent 4 }}
  {{- end }}
  template: {{- include "bellwether.pod" . | nindent 4 }}
{{- end }}

{{- define "bellwether.deployment" }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "bellwether.metadata" . | nindent 2 }}
spec:
  replicas: {{ .values.replicas }}
  selector:
    matchLabels: {{- toYaml .selector | nindent 6 }}
  template: {{- include "bellwether.pod" . | nindent 4 }}
{{- if and .values.podDisruptionBudget.enabled (gt (int .values.replicas) 1) }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "bellwether.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  {{- /* A replica that cannot start must not hold up a drain. */}}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- toYaml .selector | nindent 6 }}
{{- end }}
{{- end }}

{{/* A value as the program's arguments. It takes (list name value), and leaves out what is empty or off. */}}
{{- define "bellwether.flag" }}
{{- $name := regexReplaceAll "[A-Z]" (first .) "-$0" | lower }}
{{- $value := last . }}
{{- $texts := list }}
{{- if eq $name "windows" }}
{{- /* A window can hold a comma, so each is a flag of its own. */}}
{{- $name = "window" }}{{ $texts = $value | default list }}
{{- else if kindIs "map" $value }}
{{- range $key, $member := $value }}{{ $texts = append $texts (printf "%s=%v" $key $member) }}{{ end }}
{{- /* The one switch that the program has on by default. */}}
{{- else if or $value (eq $name "replace-pods") }}
{{- $texts = list (kindIs "slice" $value | ternary (join "," $value) $value) }}
{{- end }}
{{- range $texts }}
        - {{ printf "--%s=%v" $name . | quote }}
{{- end }}
{{- end }}

{{/* The part of a pod's spec that is the user's to choose. It takes (list component field…). */}}
{{- define "bellwether.podFields" }}
  {{- $of := first . }}
  {{- range $field := rest . }}
  {{- with get $of.values $field }}
  {{- dict $field . | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  {{- with $of.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- with $of.values.podSecurityContext }}
  securityContext: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{- define "bellwether.pod" -}}
{{- $values := .values }}
{{- $volumes := concat (.cloud.volumes | default list) ($values.volumes | default list) }}
{{- $mounts := concat (.cloud.volumeMounts | default list) ($values.volumeMounts | default list) }}
{{- if .usesKubelet }}
{{- /*
Certificates rotate by symlink, so their directories are mounted. The kubeconfig is mounted alone:
beside it lie the cluster's CA key, or every pod's Secrets.
*/}}
{{- range $index, $path := prepend ($values.kubelet.directories | default list) $values.kubelet.kubeconfig }}
{{- $name := printf "kubelet-%d" $index }}
{{- $volumes = append $volumes (dict "name" $name "hostPath" (dict "path" $path "type" (eq $index 0 | ternary "File" "Directory"))) }}
{{- $mounts = append $mounts (dict "name" $name "mountPath" $path "readOnly" true) }}
{{- end }}
{{- end -}}
metadata:
  labels: {{- merge dict .ownLabels (.cloud.podLabels | default dict) ($values.podLabels | default dict) .labels | toYaml | nindent 4 }}
  {{- $annotations := deepCopy ($values.podAnnotations | default dict) }}
  {{- /* A webhook reads the service account's annotations only when a pod is made. */}}
  {{- with .serviceAccount.annotations }}
  {{- $_ := set $annotations "bellwether.dev/identity-checksum" (toJson . | sha256sum) }}
  {{- end }}
  {{- with $annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ quote .serviceAccount.name }}
  automountServiceAccountToken: {{ not .usesKubelet }}
  {{- /* A Service named bellwether would set BELLWETHER_* variables, which are flags. */}}
  enableServiceLinks: false
  {{- include "bellwether.podFields" (list . "hostNetwork" "dnsPolicy" "priorityClassName" "nodeSelector" "tolerations" "affinity") }}
  {{- $byNode := dict "maxSkew" 1 "topologyKey" "kubernetes.io/hostname" "whenUnsatisfiable" "ScheduleAnyway" }}
  {{- with $values.topologySpreadConstraints | default (.isPerNode | ternary list (list $byNode)) }}
  topologySpreadConstraints:
    {{- range . }}
    {{- if not (hasKey . "labelSelector") }}{{ $_ := set . "labelSelector" (dict "matchLabels" $.selector) }}{{ end }}
    - {{ toJson . }}
    {{- end }}
  {{- end }}
  containers:
    - name: {{ .command }}
      image: {{ quote .imageName }}
      imagePullPolicy: {{ .image.pullPolicy }}
      {{- if .isPerNode }}
      {{- /* The agent sets these itself, but from the start they save more memory. */}}
      command: [node, --no-turbofan, --no-maglev, --optimize-for-size, /app/main.js]
      {{- else if eq .command "coordinator" }}
      {{- /* On a machine with much memory, V8 would keep over 100 MiB more for new objects. */}}
      command: [node, --max-semi-space-size=8, /app/main.js]
      {{- end }}
      args:
        - {{ .command }}
        {{- /* On the host's network, every interface would include a public one. */}}
        - "--listen={{ if $values.hostNetwork }}[$(POD_IP)]{{ end }}:{{ $values.port }}"
        {{- if not .isPerNode }}
        - --leader-elect
        - --leader-elect-namespace={{ .namespace }}
        {{- end }}
        {{- if .usesKubelet }}
        - {{ printf "--kubeconfig=%s" $values.kubelet.kubeconfig | quote }}
        {{- end }}
        {{- range $flag := .flags }}
        {{- include "bellwether.flag" (list $flag (get $values $flag)) }}
        {{- end }}
        {{- range .cloud.args }}
        - {{ quote . }}
        {{- end }}
      {{- $env := concat (.cloud.env | default list) ($values.env | default list) }}
      {{- if or .isPerNode .coordinates .notifySecret $env }}
      env:
        {{- if or .isPerNode .coordinates }}
        - name: POD_NAME
          valueFrom: { fieldRef: { fieldPath: metadata.name } }
        - name: BELLWETHER_OWN_POD
          value: {{ .namespace }}/$(POD_NAME)
        {{- end }}
        {{- if .isPerNode }}
        - name: BELLWETHER_NODE_NAME
          valueFrom: { fieldRef: { fieldPath: spec.nodeName } }
        {{- end }}
        {{- if $values.hostNetwork }}
        - name: POD_IP
          valueFrom: { fieldRef: { fieldPath: status.podIP } }
        {{- end }}
        {{- range $variable, $key := dict "URL" .notifySecret.urlKey "SECRET" .notifySecret.signingKey }}
        {{- with $key }}
        - name: BELLWETHER_NOTIFY_{{ $variable }}
          valueFrom:
            secretKeyRef: { name: {{ quote $.notifySecret.name }}, key: {{ quote . }} }
        {{- end }}
        {{- end }}
        {{- with $env }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
      ports:
        - { name: metrics, containerPort: {{ $values.port }} }
      {{- /* Ten minutes for a slow node. Not /readyz, since a restart brings the cloud's answer no sooner. */}}
      startupProbe:
        httpGet: { path: /healthz, port: metrics }
        periodSeconds: 2
        timeoutSeconds: 5
        failureThreshold: 300
      {{- /* Patient, since a node that is being drained is busy, and a restart would cost it time. */}}
      livenessProbe:
        httpGet: { path: /healthz, port: metrics }
        timeoutSeconds: 5
        {{- /* The controller loads its cloud's SDK for the first check, which can stall it on a slow node. */}}
        failureThreshold: {{ eq .command "controller" | ternary 30 6 }}
      readinessProbe:
        httpGet: { path: /readyz, port: metrics }
        timeoutSeconds: 5
      {{- with $values.resources }}
      resources: {{- toYaml . | nindent 8 }}
      {{- end }}
      terminationMessagePolicy: FallbackToLogsOnError
      securityContext:
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities: { drop: [ALL] }
        {{- if .usesKubelet }}
        {{- /* Only their owner may read the kubelet's files. That takes no capability. */}}
        runAsNonRoot: false
        runAsUser: 0
        {{- end }}
      {{- with $mounts }}
      volumeMounts: {{- toYaml . | nindent 8 }}
      {{- end }}
  {{- with $volumes }}
  volumes: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
