{{/* What OpenStack adds to the shared templates. Each takes the values of its component. */}}

{{- define "bellwether-openstack.cloud.controller" }}
clusterApi:
  parents: [clusters]
  namespaced: [openstackclusters]
  clusterScoped: [openstackclusteridentities]
  owned: [openstackclusters]
  hasIdentities: true
{{- with .cloudsSecret }}
{{- include "bellwether-openstack.clouds" . }}
{{- end }}
{{- end }}

{{- define "bellwether-openstack.cloud.agent" }}
lease: { name: bellwether-agent-nova, scope: [{{ quote .osRegionName }}] }
{{- required "The agent needs agent.cloudsSecret: the name of a Secret with the key clouds.yaml." .cloudsSecret | include "bellwether-openstack.clouds" }}
{{- end }}

{{/* The whole Secret and no subPath, so that a new password reaches a running pod. */}}
{{- define "bellwether-openstack.clouds" }}
args: [--clouds-file=/etc/openstack/clouds.yaml]
volumes: [{ name: clouds, secret: { secretName: {{ quote . }} } }]
volumeMounts: [{ name: clouds, mountPath: /etc/openstack, readOnly: true }]
{{- end }}

{{/* What is not protected yet. It takes the chart's `values`, and the components that are `installed`. */}}
{{- define "bellwether-openstack.cloud.notes" }}
{{- if not (or (has "agent" .installed) .values.agent.cloudsSecret) }}
No node is protected yet. Put the clouds.yaml of the nodes' project in a Secret, and set agent.cloudsSecret.
{{- end }}
{{- end }}
