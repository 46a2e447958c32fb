{{- define "bellwether.fullname" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) -}}
{{- .Values.fullnameOverride | default $name | replace "." "-" -}}
{{- end }}

{{/* The components that are installed, as `names`. An agent for the whole cluster is its coordinator too. */}}
{{- define "bellwether.installed" -}}
{{- $names := list }}
{{- $hasOneAgent := eq (.Files.Get "generated/facts.yaml" | fromYaml).agentOf "cluster" }}
{{- range $name := list "controller" "agent" "coordinator" }}
{{- if (get $.Values $name).enabled }}
{{- $names = append $names (and $hasOneAgent (eq $name "coordinator") | ternary "agent" $name) }}
{{- end }}
{{- end }}
names: {{ uniq $names | toJson }}
{{- end }}

{{/*
All that a template needs to know of the controller, the agent or the coordinator. It takes
(list $ "agent"). `cloud` comes from the provider's own templates/_cloud.tpl.
*/}}
{{- define "bellwether.component" -}}
{{- $root := first . }}
{{- $component := last . }}
{{- $values := get $root.Values $component | deepCopy }}
{{- $name := printf "%s-%s" (include "bellwether.fullname" $root) $component }}
{{- $facts := $root.Files.Get "generated/facts.yaml" | fromYaml }}
{{- $flags := get $facts.flags $component }}
{{- $isPerNode := and (eq $component "agent") (eq $facts.agentOf "node") }}
{{- $coordinates := not (or $isPerNode (eq $component "controller")) }}
{{- if eq $component "coordinator" }}
{{- /* Only the actions can be null, so that a node is treated the same whoever finds its notice. */}}
{{- range $flag := $flags }}
{{- if kindIs "invalid" (index $values $flag) }}{{ $_ := set $values $flag (get $root.Values.agent $flag) }}{{ end }}
{{- end }}
{{- else if $coordinates }}
{{- range $facts.flags.coordinator }}
{{- $_ := set $values . (get $root.Values.coordinator .) }}
{{- $flags = append $flags . }}
{{- end }}
{{- else if $isPerNode }}
{{- if $root.Values.coordinator.enabled }}
{{- /* A dry run gives no turns. */}}
{{- $coordinator := include "bellwether.component" (list $root "coordinator") | fromYaml }}
{{- $_ := set $values "waitForTurn" (not $coordinator.values.dryRun) }}
{{- end }}
{{- $flags = append $flags "waitForTurn" }}
{{- end }}
{{- $notifies := and (not $isPerNode) (not (empty $root.Values.notify.secret.name)) }}
{{- if $notifies }}
{{- $_ := set $values "notifyFormat" $root.Values.notify.format }}
{{- $_ := set $values "clusterName" $root.Values.notify.clusterName }}
{{- $flags = concat $flags (list "notifyFormat" "clusterName") }}
{{- end }}
{{- $selector := dict "app.kubernetes.io/name" $root.Chart.Name "app.kubernetes.io/instance" $root.Release.Name "app.kubernetes.io/component" $component }}
{{- $labels := dict "app.kubernetes.io/part-of" "bellwether" "app.kubernetes.io/managed-by" $root.Release.Service "app.kubernetes.io/version" ($root.Chart.AppVersion | replace "+" "_") }}
{{- $cloud := include (printf "bellwether.cloud.%s" $component) $values | fromYaml }}
{{- with $cloud.Error }}{{ fail . }}{{ end }}
{{- /* Only the finder of a notice acts on it. */}}
{{- $actions := list }}
{{- if or (eq $component "agent") $cloud.findsNotices }}
{{- $actions = list $values.action $values.onMaintenance $values.onRebalance }}
{{- end }}
command: {{ $component }}
name: {{ $name }}
namespace: {{ quote $root.Release.Namespace }}
{{- /* For objects outside that namespace, where a namesake of this release may have its own. */}}
globalName: {{ $name }}.{{ $root.Release.Namespace }}
selector: {{ toJson $selector }}
{{- /* The chart's own labels win, then those for one kind of object, then the common ones. */}}
ownLabels: {{ merge $labels $selector | toJson }}
labels: {{ merge dict $labels ($root.Values.commonLabels | default dict) | toJson }}
serviceAccount:
  name: {{ $values.serviceAccount.name | default $name | quote }}
  annotations: {{ merge dict ($cloud.serviceAccountAnnotations | default dict) ($values.serviceAccount.annotations | default dict) | toJson }}
isPerNode: {{ $isPerNode }}
coordinates: {{ $coordinates }}
cordons: {{ or (has "cordon" $actions) (has "drain" $actions) }}
drains: {{ has "drain" $actions }}
flags: {{ toJson $flags }}
notifySecret: {{ $notifies | ternary $root.Values.notify.secret dict | toJson }}
usesKubelet: {{ and $isPerNode (eq (toString $values.credentials) "kubelet") }}
values: {{ toJson $values }}
image: {{ toJson $root.Values.image }}
imageName: {{ include "bellwether.image" $root | quote }}
facts: {{ toJson $facts }}
cloud: {{ toJson $cloud }}
{{- end }}

{{- define "bellwether.image" -}}
{{- $inRegistry := list (trimSuffix "/" .Values.image.registry) .Chart.Name | compact | join "/" -}}
{{ .Values.image.repository | default $inRegistry }}:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- with .Values.image.digest }}@{{ . }}{{ end -}}
{{- end }}

{{/* The rest take a component. */}}

{{- define "bellwether.metadata" -}}
name: {{ .name }}
namespace: {{ quote .namespace }}
labels: {{- toYaml .labels | nindent 2 }}
{{- end }}

{{- define "bellwether.serviceAccount" }}
{{- if .values.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote .serviceAccount.name }}
  namespace: {{ quote .namespace }}
  labels: {{- toYaml .labels | nindent 4 }}
  {{- with .serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- else if .serviceAccount.annotations }}
{{- fail (printf "With %s.serviceAccount.create off, the chart cannot annotate it. Leave out its annotations and workloadIdentity, and set these yourself: %s." .command (keys .serviceAccount.annotations | sortAlpha | join ", ")) }}
{{- end }}
{{- end }}

{{/*
A role and its binding. It takes (list component suffix namespace rules), and without a namespace
grants them in the whole cluster. A rule is (list group resources verbs [names]).
*/}}
{{- define "bellwether.grant" }}
{{- $of := index . 0 }}
{{- $name := list $of.globalName (index . 1) | compact | join ":" }}
{{- $namespace := index . 2 }}
{{- $kind := empty $namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" $name "labels" $of.labels }}
{{- with $namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules:
  {{- range index . 3 }}
  - apiGroups: [{{ index . 0 | quote }}]
    resources: {{ index . 1 | splitList " " | toJson }}
    verbs: {{ index . 2 | splitList " " | toJson }}
    {{- with slice . 3 }}
    resourceNames: {{ first . | toJson }}
    {{- end }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ quote $of.serviceAccount.name }}, namespace: {{ quote $of.namespace }} }
{{- end }}

{{/*
The right to one Lease, since others in the namespace may be the control plane's.
It takes (list component base scope), and names the Lease as core's `leaseName` does.
*/}}
{{- define "bellwether.grantLease" }}
{{- $of := index . 0 }}
{{- $name := index . 1 }}
{{- $scope := list }}
{{- range index . 2 }}{{ $scope = append $scope (empty . | ternary "null" (toRawJson .)) }}{{ end }}
{{- if compact (index . 2) }}
{{- $name = printf "%s-%s" $name (printf "[%s]" (join "," $scope) | sha256sum | trunc 8) }}
{{- end }}
{{- $rules := list (list "coordination.k8s.io" "leases" "create") (list "coordination.k8s.io" "leases" "get patch" (list $name)) }}
{{- include "bellwether.grant" (list $of "lease" $of.namespace $rules) }}
{{- end }}
