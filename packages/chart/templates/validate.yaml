{{- /* Values that make no sense together, across components. */}}
{{- $names := (include "bellwether.installed" . | fromYaml).names }}
{{- if not $names }}
{{- fail "There is nothing to install. Set controller.enabled, agent.enabled or coordinator.enabled." }}
{{- end }}
{{- $isAgentAlone := false }}
{{- $accounts := dict }}
{{- range $names }}
{{- $of := include "bellwether.component" (list $ .) | fromYaml }}
{{- if $of.isPerNode }}{{ $isAgentAlone = not (has "coordinator" $names) }}{{ end }}
{{- /* Each would get the other's rights, and be held to the other's admission policy. */}}
{{- with get $accounts $of.serviceAccount.name }}
{{- fail (printf "The %s and the %s cannot share a service account. Change %s.serviceAccount.name." . $of.command $of.command) }}
{{- end }}
{{- $_ := set $accounts $of.serviceAccount.name . }}
{{- end }}
{{- with .Values.notify }}
{{- if and .secret.name $isAgentAlone }}
{{- fail "Only the coordinator sends messages about nodes, and it is off. With notify.secret.name, set coordinator.enabled, or turn agent.enabled off." }}
{{- end }}
{{- if and (not .secret.name) (or .secret.signingKey .clusterName) }}
{{- fail "Notifications need notify.secret.name: the name of a Secret with the webhook's URL." }}
{{- end }}
{{- end }}
