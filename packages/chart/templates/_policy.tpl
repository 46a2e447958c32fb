{{/*
A policy on one component's service account, and its binding. It takes (list component suffix), and
the template that includes it goes on with the rest of the policy's `spec`, from its match conditions.
A third member is more of the binding's `spec`.
*/}}
{{- define "bellwether.policy" }}
{{- $of := index . 0 }}
{{- $metadata := dict "name" (list $of.globalName (index . 1) | compact | join ".") "labels" $of.labels }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  policyName: {{ $metadata.name }}
  validationActions: [Deny]
  {{- range slice . 2 }}{{ toYaml . | nindent 2 }}{{ end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  failurePolicy: Fail
  matchConditions:
    - name: is-the-{{ $of.command }}
      expression: request.userInfo.username == 'system:serviceaccount:{{ $of.namespace }}:{{ $of.serviceAccount.name }}'
{{- end }}

{{/* CEL: whether two maps are equal but for some keys. It takes (list new old keys [prefix]). */}}
{{- define "bellwether.sameBut" -}}
{{- $new := index . 0 }}{{ $old := index . 1 }}{{ $isFree := index . 2 | toJson | printf "k in %s" }}
{{- range slice . 3 }}{{ $isFree = printf "%s || k.startsWith(%q)" $isFree . }}{{ end -}}
{{ $new }}.all(k, {{ $isFree }} || (k in {{ $old }} && {{ $new }}[k] == {{ $old }}[k])) && {{ $old }}.all(k, {{ $isFree }} || k in {{ $new }})
{{- end }}

{{/* A policy's variables for the parts of an object, before and after: `oldLabels`, `newSpec` and so on. */}}
{{- define "bellwether.objectParts" }}
    {{- range $age, $object := dict "new" "dyn(object)" "old" "dyn(oldObject)" }}
    {{- range $name, $path := dict "Metadata" "metadata" "Labels" "metadata.?labels" "Annotations" "metadata.?annotations" "Spec" "spec" "Status" "status" }}
    - name: {{ $age }}{{ $name }}
      expression: {{ $object }}.?{{ $path }}.orValue({})
    {{- end }}
    {{- end }}
{{- end }}

{{/* CEL: the caller's node, in a list that is empty if its token is bound to no pod. */}}
{{- define "bellwether.callersNode" -}}
request.userInfo.?extra[?'authentication.kubernetes.io/node-name'].orValue([])
{{- end }}
