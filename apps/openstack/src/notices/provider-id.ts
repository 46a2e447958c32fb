const withScheme = /^openstack:\/\/(?:([^/]*)\/+)?([^/]+)$/;
/** A kubelet's `--provider-id` is taken as typed. With no scheme, only a UUID can be a server. */
const bare = /^(?:([^/:]*)\/)?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;

/** The server in `openstack://[<region>][/]<id>`, unless its region is another. */
export function serverOf(providerID: string, region: string | undefined): string | undefined {
  const [, named, id] = withScheme.exec(providerID) ?? bare.exec(providerID) ?? [];
  return named && region && named !== region ? undefined : id?.toLowerCase();
}
