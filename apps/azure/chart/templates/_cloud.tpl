{{/* What Azure adds to the shared templates. Each takes the values of its component. */}}

{{- define "bellwether-azure.cloud.controller" }}
{{- if and .ownMachinePools (not .clusterApi) }}
{{- fail "controller.ownMachinePools does nothing without controller.clusterApi. Set both." }}
{{- end }}
{{- if or (ne (empty .armEndpoint) (empty .authorityHost)) (and .armEndpoint .cloud) }}
{{- fail "Set controller.armEndpoint and controller.authorityHost together, and then no controller.cloud." }}
{{- end }}
clusterApi:
  parents: [clusters, machinepools]
  namespaced: [azureclusters, azuremachinepools, azureclusteridentities]
  owned: [azureclusters{{ if .ownMachinePools }}, azuremachinepools{{ end }}]
  hasIdentities: true
{{- with .workloadIdentity }}
{{- if and .tenantId (not .clientId) }}
{{- fail "controller.workloadIdentity.tenantId does nothing without its clientId. Set both." }}
{{- else if .projectToken }}
{{- /* What the webhook would add. Cluster API's identities bring their own IDs. */}}
volumes:
  - name: azure-token
    projected:
      sources:
        - serviceAccountToken: { path: token, audience: 'api://AzureADTokenExchange', expirationSeconds: 3600 }
volumeMounts: [{ name: azure-token, mountPath: /var/run/secrets/azure/tokens, readOnly: true }]
env:
  - { name: AZURE_FEDERATED_TOKEN_FILE, value: /var/run/secrets/azure/tokens/token }
  {{- if .clientId }}
  - { name: AZURE_CLIENT_ID, value: {{ quote .clientId }} }
  - { name: AZURE_TENANT_ID, value: {{ required "With projectToken, no webhook gives the tenant. Set controller.workloadIdentity.tenantId." .tenantId | quote }} }
  {{- end }}
{{- else if .clientId }}
podLabels:
  azure.workload.identity/use: 'true'
serviceAccountAnnotations:
  azure.workload.identity/client-id: {{ quote .clientId }}
  {{- with .tenantId }}
  azure.workload.identity/tenant-id: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "bellwether-azure.cloud.agent" }}
{{- if and .acknowledge (not (has "drain" (list .action .onMaintenance))) }}
{{- fail "agent.acknowledge follows a drain. Set agent.action or agent.onMaintenance to drain." }}
{{- end }}
{{- end }}

{{/* It never calls Azure. */}}
{{- define "bellwether-azure.cloud.coordinator" }}{{ end }}

{{/* What is not protected yet. It takes the chart's `values`, and the components that are `installed`. */}}
{{- define "bellwether-azure.cloud.notes" }}
{{- if has "agent" .installed }}
One step is left in Azure: a scale set announces a scale-in only with terminate notifications turned on.
Unless something else drains those nodes, as AKS does, enable terminateNotificationProfile in each scale set's model.
{{- if .values.aksAutomatic }}

AKS Automatic lets the agents tolerate only the taints that they name. Add those of your node pools to agent.tolerations.
It also refuses labels on Nodes, so a draining node stays in its load balancers.
{{- end }}
{{- end }}
{{- end }}
