# The reasons of a check's conditions, for docs/reference. A test holds them to the source.
- reasons: [Ready]
  state: 'ready'
  advice: 'Nothing.'
- reasons: [CloudUnreachable]
  state: 'unreachable'
  advice: 'If it lasts, check the cloud and the way to it: DNS, proxy, CA. The message may also name a wrong clock, or a process with no identity of its own.'
- reasons: [Throttled]
  state: 'unreachable, `ERR_INFRA_RATE_LIMITS_EXCEEDED`'
  advice: 'If it lasts, lower `--cloud-qps` or lengthen `interval`.'
- reasons: [ProbeTimedOut]
  state: 'unreachable'
  advice: "It waited for an hour in Bellwether's own limiter: raise `--cloud-qps`."
- reasons: [Unauthenticated]
  state: 'failed, `ERR_INFRA_UNAUTHENTICATED`'
  advice: 'Correct or renew the credentials.'
- reasons: [Unauthorized]
  state: 'failed, `ERR_INFRA_UNAUTHORIZED`'
  advice: "Grant what the message names; each cloud's page on checks has the least role."
- reasons: [CredentialsNotFound]
  state: 'pending'
  advice: 'Create the Secret, or add it to the file that `check` reads.'
- reasons: [InvalidCredentials]
  state: 'failed'
  advice: 'Correct the Secret or identity at the place that the message names.'
- reasons: [SecretUnreadable, IdentityUnreadable]
  state: 'unreachable'
  advice: "Check the API server, and the controller's RBAC."
- reasons: [AmbientCredentialsNotAllowed]
  state: 'failed'
  advice: 'Name a Secret in `credentialsRef`, or add the namespace to `--ambient-namespaces`.'
- reasons: [InvalidSpec]
  state: 'failed'
  advice: "Correct the field that the message names, and install this version's CRD. A spec with no section shows it on `SpecValid`."
- reasons: [TooManyMatches]
  state: 'failed'
  advice: 'Narrow the selector, or split the check.'
- reasons: [<Resource>Starting]
  state: 'changing'
  advice: 'Wait: enough are on their way.'
- reasons: [<Resource>TooFewReady]
  state: 'absent'
  advice: 'Scale up, or lower `minReady`.'
- reasons: [IdentityNotFound]
  state: 'pending'
  advice: 'Create the Cluster API identity.'
- reasons: [IdentityNotAllowed]
  state: 'failed'
  advice: "Add the namespace to the identity's `allowedNamespaces` or `namespaceSelector`, or use another."
- reasons: [LoadBalancerNotFound]
  state: 'absent'
  advice: 'Wait, restore it, or correct the check. On AWS a classic one needs `classic: true`.'
- reasons: [SubnetNotFound]
  state: 'absent; on Azure, the same states as `VMSSNotFound`'
  advice: 'Wait, restore it, or correct the check.'
- reasons: [OwnerUnconfirmed]
  state: unreachable
  advice: The check says that it was made for a Cluster API object, but does not match that object. Undo the edit, or delete the check.
- reasons: [SubnetAddressesLow]
  state: 'degraded, `ERR_INFRA_RESOURCES_DEPLETED`'
  advice: 'Free addresses, add a subnet, or lower `minFreeAddresses`.'
