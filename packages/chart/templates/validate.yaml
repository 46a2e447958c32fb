{{- /* Values that make no sense together, across components. */}}
{{- $names := (include "bellwether.installed" . | fromYaml).names }}
{{- if not $names }}
{{- fail "There is nothing to install. Set controller.enabled, agent.enabled or coordinator.enabled." }}
{{- end }}
{{- $notifies := false }}
{{- range $names }}
{{- if (include "bellwether.component" (list $ .) | fromYaml).notifySecret }}{{ $notifies = true }}{{ end }}
{{- end }}
{{- with .Values.notify }}
{{- if and .secret.name (not $notifies) }}
{{- fail "The agents on nodes send no notifications. For notify.secret.name, set coordinator.enabled." }}
{{- end }}
{{- if and (not .secret.name) (or .secret.signingKey .clusterName) }}
{{- fail "Notifications need notify.secret.name: the name of a Secret with the webhook's URL." }}
{{- end }}
{{- end }}
