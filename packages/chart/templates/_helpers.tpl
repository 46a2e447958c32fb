{{/* As a dependency with an alias, the chart has that for its name. Its own is in the facts. */}}
{{- define "bellwether.fullname" -}}
{{- $chart := lower .Chart.Name | replace "_" "-" -}}
{{- $name := contains $chart .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $chart) -}}
{{- .Values.fullnameOverride | default $name | replace "." "-" -}}
{{- end }}

{{/* The components that are installed, as `names`. */}}
{{- define "bellwether.installed" -}}
{{- $values := .Values }}
{{- $isOn := dict "controller" $values.controller.enabled "agent" $values.agent.enabled "coordinator" $values.coordinator.enabled }}
{{- if eq (.Files.Get "generated/facts.yaml" | fromYaml).agentOf "cluster" }}
{{- /* It is its own coordinator. If neither switch is set, its credentials turn it on. */}}
{{- $switches := list $isOn.agent $isOn.coordinator }}
{{- $_ := set $isOn "agent" (or (has true $switches) (and (not (has false $switches)) $values.agent.cloudsSecret)) }}
{{- $_ := unset $isOn "coordinator" }}
{{- end }}
{{- $names := list }}
{{- range list "controller" "agent" "coordinator" }}
{{- if get $isOn . }}{{ $names = append $names . }}{{ end }}
{{- end }}
names: {{ toJson $names }}
{{- end }}

{{/*
The `values` of the controller, the agent or the coordinator, with all that follows from the others'
and from the platform, and the names of those that are `flags`. It takes (list $ "agent").
*/}}
{{- define "bellwether.settings" -}}
{{- $root := first . }}
{{- $component := last . }}
{{- $values := get $root.Values $component | deepCopy }}
{{- $facts := $root.Files.Get "generated/facts.yaml" | fromYaml }}
{{- $flags := get $facts.flags $component }}
{{- $isPerNode := and (eq $component "agent") (eq $facts.agentOf "node") }}
{{- if $isPerNode }}
{{- $coordinator := include "bellwether.settings" (list $root "coordinator") | fromYaml }}
{{- /* A dry run gives no turns. */}}
{{- $_ := set $values "waitForTurn" (and $coordinator.values.enabled (not $coordinator.values.dryRun)) }}
{{- $flags = append $flags "waitForTurn" }}
{{- /* OpenShift keeps pods from the metadata service, and opens only 9000 to 9999 between nodes. */}}
{{- $isOpenShift := include "bellwether.isOpenShift" $root | empty | not }}
{{- if kindIs "invalid" $values.hostNetwork }}{{ $_ := set $values "hostNetwork" $isOpenShift }}{{ end }}
{{- /* The other port is clear of the usual exporters, of node ports (from 30000) and of ephemeral ones. */}}
{{- $_ := set $values "port" ($values.port | default ($isOpenShift | ternary 9735 19735)) }}
{{- else if eq $component "coordinator" }}
{{- /* Only the actions can be null, so that a node is treated the same whoever finds its notice. */}}
{{- range $flag := $flags }}
{{- if and (kindIs "invalid" (index $values $flag)) (hasKey $root.Values.agent $flag) }}{{ $_ := set $values $flag (get $root.Values.agent $flag) }}{{ end }}
{{- end }}
{{- else if eq $component "agent" }}
{{- range $facts.flags.coordinator }}
{{- $_ := set $values . (get $root.Values.coordinator .) }}
{{- $flags = append $flags . }}
{{- end }}
{{- end }}
{{- if $root.Values.aksAutomatic }}
{{- /* It refuses a toleration of every taint, and keeps the nodes with CriticalAddonsOnly for itself. */}}
{{- $tolerations := list }}
{{- range $values.tolerations }}
{{- if not .key }}{{ $tolerations = append $tolerations (dict "key" "kubernetes.azure.com/scalesetpriority" "operator" "Exists") }}
{{- else if ne .key "CriticalAddonsOnly" }}{{ $tolerations = append $tolerations . }}
{{- end }}
{{- end }}
{{- $_ := set $values "tolerations" $tolerations }}
{{- end }}
{{- if has "replacePods" $flags }}
{{- /* The right to patch any pod is the right to run any image in it, unless a policy narrows that. */}}
{{- $_ := set $values "replacePods" (and $values.replacePods $values.admissionPolicy) }}
{{- end }}
{{- if and $root.Values.notify.secret.name (not $isPerNode) }}
{{- $_ := set $values "notifyFormat" $root.Values.notify.format }}
{{- $_ := set $values "clusterName" $root.Values.notify.clusterName }}
{{- $flags = concat $flags (list "notifyFormat" "clusterName") }}
{{- end }}
values: {{ toJson $values }}
flags: {{ toJson $flags }}
{{- end }}

{{- define "bellwether.isOpenShift" }}
{{- if .Capabilities.APIVersions.Has "security.openshift.io/v1" }}true{{ end }}
{{- end }}

{{/*
All that a template needs to know of the controller, the agent or the coordinator. It takes
(list $ "agent"). `cloud` comes from the provider's own templates/_cloud.tpl.
*/}}
{{- define "bellwether.component" -}}
{{- $root := first . }}
{{- $component := last . }}
{{- $settings := include "bellwether.settings" . | fromYaml }}
{{- $values := $settings.values }}
{{- $name := printf "%s-%s" (include "bellwether.fullname" $root) $component }}
{{- $facts := $root.Files.Get "generated/facts.yaml" | fromYaml }}
{{- $isPerNode := and (eq $component "agent") (eq $facts.agentOf "node") }}
{{- $coordinates := not (or $isPerNode (eq $component "controller")) }}
{{- $usesKubelet := eq (toString $values.credentials) "kubelet" }}
{{- $selector := dict "app.kubernetes.io/name" $root.Chart.Name "app.kubernetes.io/instance" $root.Release.Name "app.kubernetes.io/component" $component }}
{{- $labels := dict "app.kubernetes.io/part-of" "bellwether" "app.kubernetes.io/managed-by" $root.Release.Service "app.kubernetes.io/version" ($root.Chart.AppVersion | replace "+" "_") }}
{{- $cloud := include (printf "bellwether.cloud.%s" $component) $values | fromYaml }}
{{- with $cloud.Error }}{{ fail . }}{{ end }}
{{- /* A coordinator drains for anyone's notice, whatever its own actions are, and the agents are its fallback. */}}
{{- $actions := list $values.action $values.onMaintenance $values.onRebalance }}
{{- $mayDrain := or $coordinates (has "drain" $actions) (not (empty $values.waitForTurn)) }}
{{- $deletes := false }}
{{- range without (include "bellwether.installed" $root | fromYaml).names "controller" }}
{{- if (get $root.Values .).deleteAtDeadline }}{{ $deletes = true }}{{ end }}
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
usesKubelet: {{ $usesKubelet }}
hasPolicy: {{ and (not (empty $values.admissionPolicy)) (not $usesKubelet) }}
mayCordon: {{ or $mayDrain (has "cordon" $actions) }}
mayDrain: {{ $mayDrain }}
mayDeletePods: {{ and $mayDrain (or $deletes (not (empty $values.deleteAtDeadline))) }}
{{- /* Without replacePods too, to attach the pods that it detached before. */}}
mayPatchPods: {{ and $coordinates (not (empty $values.admissionPolicy)) }}
flags: {{ toJson $settings.flags }}
notifySecret: {{ has "notifyFormat" $settings.flags | ternary $root.Values.notify.secret dict | toJson }}
values: {{ toJson $values }}
image: {{ toJson $root.Values.image }}
imageName: {{ include "bellwether.image" $root | quote }}
facts: {{ toJson $facts }}
cloud: {{ toJson $cloud }}
{{- end }}

{{- define "bellwether.image" -}}
{{- $inRegistry := list (trimSuffix "/" .Values.image.registry) (.Files.Get "generated/facts.yaml" | fromYaml).name | compact | join "/" -}}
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
{{- with $of.annotations }}{{ $_ := set $metadata "annotations" . }}{{ end }}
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
  {{- if $of.usesKubelet }}
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'system:nodes' }
  {{- else }}
  - { kind: ServiceAccount, name: {{ quote $of.serviceAccount.name }}, namespace: {{ quote $of.namespace }} }
  {{- end }}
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
