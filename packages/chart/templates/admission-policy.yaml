{{- /* RBAC can grant neither "its own Node" nor "these fields". */}}

{{- /* CEL: whether two maps are equal but for some keys. It takes (list new old keys [prefix]). */}}
{{- define "bellwether.sameBut" -}}
{{- $new := index . 0 }}{{ $old := index . 1 }}{{ $isFree := index . 2 | toJson | printf "k in %s" }}
{{- range slice . 3 }}{{ $isFree = printf "%s || k.startsWith(%q)" $isFree . }}{{ end -}}
{{ $new }}.all(k, {{ $isFree }} || (k in {{ $old }} && {{ $new }}[k] == {{ $old }}[k])) && {{ $old }}.all(k, {{ $isFree }} || k in {{ $new }})
{{- end }}

{{- if and .Values.agent.enabled .Values.agent.admissionPolicy }}
{{- $agent := include "bellwether.component" (list . "agent") | fromYaml }}
{{- if not $agent.usesKubelet }}
{{- $conditions := list "Terminating" "MaintenanceScheduled" "RebalanceRecommended" "DrainInProgress" "Drained" }}
{{- $label := "node.kubernetes.io/exclude-from-external-load-balancers" }}
{{- $annotation := "bellwether.dev/cordoned-for" }}
{{- /* Every owner's, since an agent ends the expired notices of an owner that is gone. */}}
{{- $notices := "notices.bellwether.dev/" }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $agent.globalName }}
  labels: {{- toYaml $agent.labels | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], operations: [UPDATE], resources: [nodes, nodes/status] }
      {{- if and $agent.isPerNode $agent.values.deleteAtDeadline }}
      - { apiGroups: [''], apiVersions: [v1], operations: [DELETE], resources: [pods] }
      {{- end }}
  matchConditions:
    - name: is-the-agent
      expression: request.userInfo.username == 'system:serviceaccount:{{ $agent.namespace }}:{{ $agent.name }}'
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
    {{- end }}
  validations:
    {{- if $agent.isPerNode }}
    - message: Bellwether's agent may write only to the Node that it runs on, and to that Node's pods
      expression: >-
        (variables.isPod ? variables.oldSpec.?nodeName.orValue('') : request.name) in
        request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([])
    {{- end }}
    - message: Bellwether's agent may change only the conditions {{ join ", " $conditions }}
      expression: >-
        variables.isPod ||
        variables.newConditions.all(c, c in variables.oldConditions) &&
        variables.oldConditions.all(c, c in variables.newConditions) &&
        {{ include "bellwether.sameBut" (list "variables.newStatus" "variables.oldStatus" (list "conditions")) }}
    - message: Bellwether's agent may change only spec.unschedulable
      expression: >-
        variables.isPod ||
        {{ include "bellwether.sameBut" (list "variables.newSpec" "variables.oldSpec" (list "unschedulable")) }}
    - message: Bellwether's agent may change only the label {{ $label }} and the annotations {{ $annotation }} and {{ $notices }}*
      expression: >-
        variables.isPod ||
        {{ include "bellwether.sameBut" (list "variables.newLabels" "variables.oldLabels" (list $label)) }} &&
        {{ include "bellwether.sameBut" (list "variables.newAnnotations" "variables.oldAnnotations" (list $annotation) $notices) }} &&
        {{ include "bellwether.sameBut" (list "variables.newMetadata" "variables.oldMetadata" (list "labels" "annotations" "managedFields")) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $agent.globalName }}
  labels: {{- toYaml $agent.labels | nindent 4 }}
spec:
  policyName: {{ $agent.globalName }}
  validationActions: [Deny]
{{- end }}
{{- end }}
