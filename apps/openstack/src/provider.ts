import type { FlagValues, Provider } from '@bellwether/core/provider';
import { createHttp } from './sdk/http.ts';
import type { Session } from './sdk/session.ts';
import { signIn } from './sdk/sign-in.ts';
import type { Cloud } from './clouds/cloud.ts';
import { loadOwnCloud } from './clouds/own-cloud.ts';
import { accountOf, loginOf, readCredentials, secretsIn } from './credentials.ts';
import { blameMissingCertificate, classify } from './errors.ts';
import type { accessFlags } from './flags.ts';
import type { OpenStackSpec } from './kind.ts';
import { loadBalancer, network, router } from './probes/named.ts';
import { quota } from './probes/quota.ts';
import { servers } from './probes/servers.ts';
import { subnets } from './probes/subnets.ts';

export function openStackProvider({
  cloudsFile,
  allowedHosts,
}: FlagValues<typeof accessFlags>): Provider<OpenStackSpec, Cloud, Session> {
  const http = createHttp(allowedHosts);
  return {
    readCredentials,
    whyNotQuoted: allowedHosts
      ? undefined
      : "Without --allowed-hosts, its words go only to the controller's log.",
    ambientCredentials: (spec) => loadOwnCloud(spec, cloudsFile),
    secretsIn,
    loginOf,
    account: accountOf,
    signIn: (cloud, context) =>
      signIn(cloud, http, context).catch((error: unknown) => {
        const why = cloud.whyNoClientCertificate;
        throw why ? blameMissingCertificate(error, why) : error;
      }),
    probes: { network, subnets, router, loadBalancer, servers, quota },
    classify,
  };
}
