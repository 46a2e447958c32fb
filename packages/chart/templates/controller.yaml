{{- if .Values.controller.enabled }}
{{- $controller := include "bellwether.component" (list . "controller") | fromYaml }}
{{- $values := $controller.values }}
{{- if and $values.recoverClusters (not $values.clusterApi) }}
{{- fail "controller.recoverClusters does nothing without controller.clusterApi. Set both." }}
{{- end }}
{{- include "bellwether.serviceAccount" $controller }}

{{- $group := $controller.facts.group }}
{{- $checks := $controller.facts.plural }}
{{- /* Rules for what lives in the watched namespaces, and for what lives in none. */}}
{{- $watched := list
  (list $group $checks "get list watch")
  (list $group (printf "%s/status" $checks) "patch")
  (list "" "secrets" "get list watch")
  (list "" "events" "create")
}}
{{- $global := list }}

{{- if $values.clusterApi }}
{{- $kinds := $controller.cloud.clusterApi }}
{{- $core := "cluster.x-k8s.io" }}
{{- $infrastructure := "infrastructure.cluster.x-k8s.io" }}
{{- $definitions := list }}
{{- $watched = append $watched (list $group $checks "create patch delete") }}
{{- range $kinds.parents }}
{{- $definitions = append $definitions (printf "%s.%s" . $core) }}
{{- $watched = concat $watched (list (list $core . "list watch") (list $core (printf "%s/status" .) "patch")) }}
{{- end }}
{{- range $kinds.namespaced }}
{{- $definitions = append $definitions (printf "%s.%s" . $infrastructure) }}
{{- $watched = append $watched (list $infrastructure . "list watch") }}
{{- end }}
{{- range $kinds.owned }}
{{- $watched = append $watched (list $infrastructure (printf "%s/status" .) "patch") }}
{{- end }}
{{- range $kinds.clusterScoped }}
{{- $definitions = append $definitions (printf "%s.%s" . $infrastructure) }}
{{- $global = append $global (list $infrastructure . "list watch") }}
{{- end }}
{{- $global = append $global (list "apiextensions.k8s.io" "customresourcedefinitions" "list watch" $definitions) }}
{{- if $kinds.hasIdentities }}
{{- /* An identity may admit namespaces by their labels. */}}
{{- $global = append $global (list "" "namespaces" "list watch") }}
{{- end }}
{{- end }}

{{- if $values.namespace }}
{{- include "bellwether.grant" (list $controller "" $values.namespace $watched) }}
{{- range $values.identitySecretNamespaces | default list | uniq }}
{{- include "bellwether.grant" (list $controller "secrets" . (list (list "" "secrets" "get"))) }}
{{- end }}
{{- else }}
{{- $global = concat $watched $global }}
{{- end }}
{{- with $global }}
{{- include "bellwether.grant" (list $controller "" "" .) }}
{{- end }}
{{- include "bellwether.grantLease" (list $controller (printf "%s-controller" $controller.facts.name) (list $values.namespace $values.selector)) }}
{{- include "bellwether.deployment" $controller }}
{{- end }}
