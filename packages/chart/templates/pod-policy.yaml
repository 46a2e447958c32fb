{{- /*
What the agent and the coordinator may do to pods.

A policy can see a second object only as a parameter, and then runs once for each object of that
kind, before it looks at who calls. It must hold for all of them, so no selector can narrow them to
the few that matter. Such a policy is therefore kept to a few requests by the labels of their objects,
and a cheap one beside it makes sure that ours have those labels.
*/}}
{{- $everyOne := dict "selector" dict "parameterNotFoundAction" "Allow" }}
{{- range without (include "bellwether.installed" . | fromYaml).names "controller" }}
{{- $of := include "bellwether.component" (list $ .) | fromYaml }}
{{- $who := printf "Bellwether's %s" $of.command }}

{{- if and $of.hasPolicy $of.isPerNode $of.mayDrain }}
{{- $label := "bellwether.dev/eviction" }}
{{- include "bellwether.policy" (list $of "pods") }}
  matchConstraints:
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction] }
      - { apiGroups: [''], apiVersions: [v1], operations: [DELETE], resources: [pods] }
  validations:
    - message: {{ $who }} may delete only the pods of the Node that it runs on
      expression: >-
        request.operation != 'DELETE' ||
        dyn(oldObject).spec.?nodeName.orValue('') in {{ include "bellwether.callersNode" . }}
    - message: {{ $who }} must give each Eviction the label {{ $label }}
      expression: >-
        request.operation != 'CREATE' || '{{ $label }}' in dyn(object).metadata.?labels.orValue({})

{{- /* An Eviction names no node. The parameters are the pods of its namespace. */}}
{{- include "bellwether.policy" (list $of "evictions" (dict "paramRef" $everyOne)) }}
    - name: is-the-evicted-pod
      expression: params.metadata.name == request.name
  paramKind: { apiVersion: v1, kind: Pod }
  matchConstraints:
    objectSelector:
      matchExpressions: [{ key: {{ $label }}, operator: Exists }]
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods/eviction] }
  validations:
    - message: {{ $who }} may evict only the pods of the Node that it runs on
      expression: params.spec.?nodeName.orValue('') in {{ include "bellwether.callersNode" . }}
{{- end }}

{{- if $of.mayPatchPods }}
{{- $hash := "pod-template-hash" }}
{{- $detached := "bellwether.dev/detached" }}
{{- include "bellwether.policy" (list $of "pods") }}
  matchConstraints:
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], operations: [UPDATE{{ if not $of.mayDeletePods }}, DELETE{{ end }}], resources: [pods] }
  variables:
    {{- include "bellwether.objectParts" . }}
    {{- range $age := list "new" "old" }}
    {{- $owners := printf "variables.%sMetadata.?ownerReferences.orValue([])" $age }}
    - name: {{ $age }}ReplicaSets
      expression: >-
        {{ $owners }}.filter(o, o.apiVersion == 'apps/v1' && o.kind == 'ReplicaSet' && o.?controller.orValue(false))
    - name: {{ $age }}Deployments
      expression: >-
        {{ $owners }}.filter(o, o.apiVersion == 'apps/v1' && o.kind == 'Deployment' && !o.?controller.orValue(false))
    - name: {{ $age }}OtherOwners
      expression: >-
        {{ $owners }}.filter(o, !(o in variables.{{ $age }}ReplicaSets) && !(o in variables.{{ $age }}Deployments))
    - name: {{ $age }}IsAttached
      expression: >-
        '{{ $hash }}' in variables.{{ $age }}Labels && !('{{ $detached }}' in variables.{{ $age }}Annotations) &&
        size(variables.{{ $age }}ReplicaSets) == 1 && size(variables.{{ $age }}Deployments) == 0
    {{- end }}
    - name: detaches
      expression: >-
        variables.oldIsAttached && has(variables.oldSpec.nodeName) &&
        !('{{ $hash }}' in variables.newLabels) && '{{ $detached }}' in variables.newAnnotations &&
        size(variables.newReplicaSets) == 0 && size(variables.newDeployments) == 1
    - name: attaches
      expression: >-
        '{{ $detached }}' in variables.oldAnnotations && variables.newIsAttached
  validations:
    - message: {{ $who }} may delete pods only with deleteAtDeadline
      expression: request.operation != 'DELETE'
    - message: {{ $who }} may change a pod only to {{ if $of.values.replacePods }}detach it from its ReplicaSet, or to {{ end }}attach it again
      expression: >-
        ({{ if $of.values.replacePods }}variables.detaches || {{ end }}variables.attaches) &&
        variables.newSpec == variables.oldSpec &&
        variables.newOtherOwners == variables.oldOtherOwners &&
        {{ include "bellwether.sameBut" (list "variables.newLabels" "variables.oldLabels" (list $hash)) }} &&
        {{ include "bellwether.sameBut" (list "variables.newAnnotations" "variables.oldAnnotations" (list $detached)) }} &&
        {{ include "bellwether.sameBut" (list "variables.newMetadata" "variables.oldMetadata" (list "labels" "annotations" "ownerReferences" "managedFields")) }}

{{- if $of.values.replacePods }}
{{- /* A selector matches the pod before or after, so these two together match only a change that adds or removes the label. */}}
{{- $withoutHash := dict "objectSelector" (dict "matchExpressions" (list (dict "key" $hash "operator" "DoesNotExist"))) }}
{{- include "bellwether.policy" (list $of "detachments" (dict "paramRef" $everyOne "matchResources" $withoutHash)) }}
    - name: is-the-pods-node
      expression: params.metadata.name == object.spec.?nodeName.orValue('')
  paramKind: { apiVersion: v1, kind: Node }
  matchConstraints:
    objectSelector:
      matchExpressions: [{ key: {{ $hash }}, operator: Exists }]
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], operations: [UPDATE], resources: [pods] }
  validations:
    - message: {{ $who }} may detach only the pods of a cordoned Node
      expression: >-
        '{{ $hash }}' in object.metadata.?labels.orValue({}) || params.?spec.?unschedulable.orValue(false)
{{- end }}
{{- end }}
{{- end }}
