{{- /* RBAC can grant neither "its own Node" nor "these fields". */}}

{{- /* CEL: whether two maps are equal but for some keys. It takes (list new old keys [prefix]). */}}
{{- define "bellwether.sameBut" -}}
{{- $new := index . 0 }}{{ $old := index . 1 }}{{ $isFree := index . 2 | toJson | printf "k in %s" }}
{{- range slice . 3 }}{{ $isFree = printf "%s || k.startsWith(%q)" $isFree . }}{{ end -}}
{{ $new }}.all(k, {{ $isFree }} || (k in {{ $old }} && {{ $new }}[k] == {{ $old }}[k])) && {{ $old }}.all(k, {{ $isFree }} || k in {{ $new }})
{{- end }}

{{- range without (include "bellwether.installed" . | fromYaml).names "controller" }}
{{- $of := include "bellwether.component" (list $ .) | fromYaml }}
{{- if and $of.values.admissionPolicy (not $of.usesKubelet) }}
{{- $who := printf "Bellwether's %s" $of.command }}
{{- $conditions := list "Terminating" "MaintenanceScheduled" "RebalanceRecommended" "DrainInProgress" "Drained" }}
{{- $exclusion := "node.kubernetes.io/exclude-from-external-load-balancers" }}
{{- $spec := list "unschedulable" }}
{{- $labels := list $exclusion }}
{{- $annotations := list "bellwether.dev/cordoned-for" }}
{{- if $of.coordinates }}
{{- $spec = append $spec "taints" }}
{{- $labels = append $labels "node-restriction.kubernetes.io/bellwether-turn" }}
{{- $annotations = concat $annotations (list "bellwether.dev/turn" "bellwether.dev/out-of-service") }}
{{- end }}
{{- /* Every owner's, since each program ends the expired notices of an owner that is gone. */}}
{{- $notices := "notices.bellwether.dev/" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $of.globalName }}
  labels: {{- toYaml $of.labels | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], operations: [UPDATE], resources: [nodes, nodes/status] }
      {{- if and $of.isPerNode $of.values.deleteAtDeadline }}
      - { apiGroups: [''], apiVersions: [v1], operations: [DELETE], resources: [pods] }
      {{- end }}
  matchConditions:
    - name: is-the-{{ $of.command }}
      expression: request.userInfo.username == 'system:serviceaccount:{{ $of.namespace }}:{{ $of.serviceAccount.name }}'
  variables:
    - name: isPod
      expression: request.resource.resource == 'pods'
    {{- range $age, $object := dict "new" "dyn(object)" "old" "dyn(oldObject)" }}
    {{- range $name, $path := dict "Metadata" "metadata" "Labels" "metadata.?labels" "Annotations" "metadata.?annotations" "Spec" "spec" "Status" "status" }}
    - name: {{ $age }}{{ $name }}
      expression: {{ $object }}.?{{ $path }}.orValue({})
    {{- end }}
    - name: {{ $age }}Conditions
      expression: >-
        {{ $object }}.?status.?conditions.orValue([]).filter(c, !(c.type in {{ toJson $conditions }}))
    {{- if $of.coordinates }}
    - name: {{ $age }}Taints
      expression: {{ $object }}.?spec.?taints.orValue([])
    {{- end }}
    {{- end }}
  validations:
    {{- if $of.isPerNode }}
    - message: {{ $who }} may write only to the Node that it runs on, and to that Node's pods
      expression: >-
        (variables.isPod ? variables.oldSpec.?nodeName.orValue('') : request.name) in
        request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([])
    {{- end }}
    - message: {{ $who }} may change only the conditions {{ join ", " $conditions }}
      expression: >-
        variables.isPod ||
        variables.newConditions.all(c, c in variables.oldConditions) &&
        variables.oldConditions.all(c, c in variables.newConditions) &&
        {{ include "bellwether.sameBut" (list "variables.newStatus" "variables.oldStatus" (list "conditions")) }}
    - message: {{ $who }} may change only spec.{{ join " and spec." $spec }}
      expression: >-
        variables.isPod ||
        {{ include "bellwether.sameBut" (list "variables.newSpec" "variables.oldSpec" $spec) }}
    - message: {{ $who }} may change only the label{{ if rest $labels }}s{{ end }} {{ join " and " $labels }}, and the annotations {{ join ", " $annotations }} and {{ $notices }}*
      expression: >-
        variables.isPod ||
        {{ include "bellwether.sameBut" (list "variables.newLabels" "variables.oldLabels" $labels) }} &&
        {{ include "bellwether.sameBut" (list "variables.newAnnotations" "variables.oldAnnotations" $annotations $notices) }} &&
        {{ include "bellwether.sameBut" (list "variables.newMetadata" "variables.oldMetadata" (list "labels" "annotations" "managedFields")) }}
    {{- if $of.coordinates }}
    {{- $maintenance := "bellwether.dev/maintenance" }}
    {{- $outOfService := "node.kubernetes.io/out-of-service" }}
    - message: {{ $who }} may remove only the taints {{ $maintenance }} and {{ $outOfService }}
      expression: >-
        variables.oldTaints.all(t, t in variables.newTaints || t.key in {{ list $maintenance $outOfService | toJson }})
    - message: >-
        {{ $who }} may add only the taint {{ $maintenance }}:PreferNoSchedule
        {{- if $of.values.outOfService }}, and {{ $outOfService }} to a Node that is not Ready{{ end }}
      expression: >-
        variables.newTaints.all(t, t in variables.oldTaints ||
        {{- if $of.values.outOfService }}
        t.key == '{{ $outOfService }}' && !variables.oldConditions.exists(c, c.type == 'Ready' && c.status == 'True') ||
        {{- end }}
        t.key == '{{ $maintenance }}' && t.effect == 'PreferNoSchedule')
    {{- if not $of.cordons }}
    - message: {{ $who }} may only undo a cordon or an exclusion from load balancers, since it has no action that makes one
      expression: >-
        (!variables.newSpec.?unschedulable.orValue(false) || variables.oldSpec.?unschedulable.orValue(false)) &&
        (!('{{ $exclusion }}' in variables.newLabels) || '{{ $exclusion }}' in variables.oldLabels)
    {{- end }}
    {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $of.globalName }}
  labels: {{- toYaml $of.labels | nindent 4 }}
spec:
  policyName: {{ $of.globalName }}
  validationActions: [Deny]
{{- end }}
{{- end }}
