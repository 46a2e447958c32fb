{{- /* A template, since Helm never upgrades what is in crds/. To delete it would delete every check. */}}
{{- if and .Values.controller.enabled .Values.controller.installCrd }}
{{- $crd := .Files.Get "generated/crd.yaml" | fromYaml }}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" "kustomize.toolkit.fluxcd.io/prune" "disabled" }}
{{- $_ := set $crd.metadata "annotations" $keep }}
{{- with .Values.commonLabels }}
{{- $_ := set $crd.metadata "labels" (merge dict ($crd.metadata.labels | default dict) .) }}
{{- end }}
{{- toYaml $crd }}
{{- end }}
