# The reasons of a check's conditions, for docs/reference. A test holds them to the source.
- reasons: [LoadBalancerTargetsLow]
  state: 'absent'
  advice: 'Add targets, or find why they fail their health checks.'
- reasons: [NetworkNotFound, RouterNotFound, ServerNotFound]
  state: 'absent'
  advice: 'Wait, restore it, or correct the check.'
- reasons: [NetworkStatus<State>, RouterStatus<State>]
  state: "pending; degraded for `Error`, and a network's `Down`"
  advice: 'If degraded, repair or replace it.'
- reasons: [LoadBalancerProvisioningStatus<State>]
  state: 'pending; changing for `PendingUpdate`; degraded for `Error`, `PendingDelete`'
  advice: 'If degraded, fail it over or replace it.'
- reasons: [NetworkAdminStateDown, RouterAdminStateDown, LoadBalancerAdminStateDown]
  state: 'degraded'
  advice: 'Enable it.'
- reasons: [ServerStatus<State>]
  state: 'pending, changing or degraded, by the status'
  advice: 'If degraded, start, repair or replace it, or take it off the check.'
- reasons: [ServerDeleting, ServerSoftDeleting, ServerPoweringOff, ServerShelving]
  state: 'degraded'
  advice: 'Replace it, or take it off the check.'
- reasons: [AmbiguousName]
  state: 'failed'
  advice: 'Give the `id`.'
- reasons: [ServerTagsUnsupported]
  state: 'failed'
  advice: "Select by `metadata` or `ids`, or use Nova's `/v2.1` endpoint."
- reasons: [QuotaExceeded]
  state: 'degraded, `ERR_INFRA_QUOTA_EXCEEDED`'
  advice: 'Have the quota raised, or delete machines.'
- reasons: [LoadBalancerClientInitFailed, NetworkClientInitFailed, ComputeClientInitFailed]
  state: 'failed'
  advice: 'Have the service added to the catalog, correct the region or interface, or remove the section.'
- reasons: [EndpointNotAllowed]
  state: 'failed'
  advice: 'Correct the URL, or add its host to `--allowed-hosts`. A metadata address is never allowed.'
- reasons: [ServerHostDown, ServerHostUnknown]
  state: 'degraded'
  advice: "Ask the cloud's operator about the host, or replace the server."
