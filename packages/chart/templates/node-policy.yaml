{{- /* What the agent and the coordinator may write on Nodes. RBAC can grant neither "its own Node" nor "these fields". */}}
{{- range without (include "bellwether.installed" . | fromYaml).names "controller" }}
{{- $of := include "bellwether.component" (list $ .) | fromYaml }}
{{- if $of.hasPolicy }}
{{- $who := printf "Bellwether's %s" $of.command }}
{{- $conditions := list "Terminating" "MaintenanceScheduled" "RebalanceRecommended" "DrainInProgress" "Drained" }}
{{- $exclusion := "node.kubernetes.io/exclude-from-external-load-balancers" }}
{{- $spec := list "unschedulable" }}
{{- $annotations := list "bellwether.dev/cordoned-for" "bellwether.dev/drain-state" }}
{{- /* Version 0.1 kept a turn in these, so they may be removed. */}}
{{- $turnLabel := "node-restriction.kubernetes.io/bellwether-turn" }}
{{- $turnAnnotation := "bellwether.dev/turn" }}
{{- $labels := list $exclusion }}
{{- if $of.coordinates }}
{{- $spec = append $spec "taints" }}
{{- $labels = append $labels $turnLabel }}
{{- $annotations = concat $annotations (list "bellwether.dev/announced" "bellwether.dev/out-of-service") }}
{{- end }}
{{- /* Every owner's, since each program ends the expired notices of an owner that is gone. */}}
{{- $notices := "notices.bellwether.dev/" }}
{{- include "bellwether.policy" (list $of "") }}
  matchConstraints:
    resourceRules:
      - { apiGroups: [''], apiVersions: [v1], operations: [UPDATE], resources: [nodes, nodes/status] }
  variables:
    {{- include "bellwether.objectParts" . }}
    {{- range $age := list "new" "old" }}
    - name: {{ $age }}Conditions
      expression: >-
        variables.{{ $age }}Status.?conditions.orValue([]).filter(c, !(c.type in {{ toJson $conditions }}))
    {{- if $of.coordinates }}
    - name: {{ $age }}Taints
      expression: variables.{{ $age }}Spec.?taints.orValue([])
    {{- end }}
    {{- end }}
  validations:
    {{- if $of.isPerNode }}
    - message: {{ $who }} may write only to the Node that it runs on
      expression: request.name in {{ include "bellwether.callersNode" . }}
    {{- end }}
    - message: {{ $who }} may change only the conditions {{ join ", " $conditions }}
      expression: >-
        variables.newConditions.all(c, c in variables.oldConditions) &&
        variables.oldConditions.all(c, c in variables.newConditions) &&
        {{ include "bellwether.sameBut" (list "variables.newStatus" "variables.oldStatus" (list "conditions")) }}
    - message: {{ $who }} may change only spec.{{ join " and spec." $spec }}
      expression: >-
        {{ include "bellwether.sameBut" (list "variables.newSpec" "variables.oldSpec" $spec) }}
    - message: {{ $who }} may change only the label {{ $exclusion }}, and the annotations {{ join ", " $annotations }} and {{ $notices }}*
      expression: >-
        {{ include "bellwether.sameBut" (list "variables.newLabels" "variables.oldLabels" $labels) }} &&
        {{ include "bellwether.sameBut" (list "variables.newAnnotations" "variables.oldAnnotations" (append $annotations $turnAnnotation) $notices) }} &&
        {{- range $part, $key := dict "Labels" $turnLabel "Annotations" $turnAnnotation }}
        (!('{{ $key }}' in variables.new{{ $part }}) || variables.new{{ $part }}[?'{{ $key }}'] == variables.old{{ $part }}[?'{{ $key }}']) &&
        {{- end }}
        {{ include "bellwether.sameBut" (list "variables.newMetadata" "variables.oldMetadata" (list "labels" "annotations" "managedFields")) }}
    {{- if $of.coordinates }}
    {{- $maintenance := "bellwether.dev/maintenance" }}
    {{- $outOfService := "node.kubernetes.io/out-of-service" }}
    - message: {{ $who }} may remove only the taints {{ $maintenance }} and {{ $outOfService }}
      expression: >-
        variables.oldTaints.all(t, t in variables.newTaints || t.key in {{ list $maintenance $outOfService | toJson }})
    - message: >-
        {{ $who }} may add only the taint {{ $maintenance }}:PreferNoSchedule
        {{- if $of.values.outOfService }}, and {{ $outOfService }} to a Node that is Terminating or not Ready{{ end }}
      expression: >-
        variables.newTaints.all(t, t in variables.oldTaints ||
        {{- if $of.values.outOfService }}
        t.key == '{{ $outOfService }}' &&
        (variables.oldStatus.?conditions.orValue([]).exists(c, c.type == 'Terminating' && c.status == 'True') ||
        !variables.oldConditions.exists(c, c.type == 'Ready' && c.status == 'True')) ||
        {{- end }}
        t.key == '{{ $maintenance }}' && t.effect == 'PreferNoSchedule')
    {{- end }}
    {{- if not $of.mayCordon }}
    - message: {{ $who }} may only undo a cordon or an exclusion from load balancers, since it has no action that makes one
      expression: >-
        (!variables.newSpec.?unschedulable.orValue(false) || variables.oldSpec.?unschedulable.orValue(false)) &&
        (!('{{ $exclusion }}' in variables.newLabels) || '{{ $exclusion }}' in variables.oldLabels)
    {{- end }}
{{- end }}
{{- end }}
