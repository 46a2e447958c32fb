// The sections that name one resource, by its ID or its name.
import {
  absent,
  camelCase,
  changing,
  degraded,
  listSome,
  misconfigured,
  pending,
  ready,
  type Finding,
  type Probe,
} from '@bellwether/core/provider';
import type { Collection } from '../sdk/collection.ts';
import { loadBalancers, networks, routers, type Named } from '../sdk/networking.ts';
import type { Reader, Session } from '../sdk/session.ts';
import type { IdOrName, OpenStackSpec } from '../kind.ts';

interface Kind {
  noun: string;
  collection: Collection<Named>;
  /** What a status's reason starts with. */
  reason: string;
  /** Any other status than these and ACTIVE is pending. */
  statuses: Partial<Record<string, typeof pending>>;
}

const advice = (outcome: typeof pending, noun: string) =>
  outcome === degraded ? `Repair or replace the ${noun}.` : 'Wait for it to finish.';

function verdictOn(found: Named, subject: string, { noun, reason, statuses }: Kind): Finding {
  // Such a resource carries no traffic, and still reads ACTIVE.
  if (found.admin_state_up === false) {
    return degraded(`${camelCase(noun)}AdminStateDown`, `${subject} is administratively down`, {
      advice: 'Enable it.',
    });
  }
  if (found.status === 'ACTIVE') return ready(`${subject} is ACTIVE`);
  const outcome = statuses[found.status.toUpperCase()] ?? pending;
  return outcome(reason + camelCase(found.status), `${subject} is ${found.status.slice(0, 64)}`, {
    advice: advice(outcome, noun),
  });
}

async function find(reader: Reader, { collection }: Kind, { id, name = '' }: IdOrName) {
  if (id === undefined) {
    // Some databases compare names without case.
    return (await collection.list(reader, [['name', name]])).filter((each) => each.name === name);
  }
  const found = await collection.get(reader, id.toLowerCase());
  return found ? [found] : [];
}

function probeOf(kind: Kind): Probe<IdOrName, OpenStackSpec, Session> {
  const subjectOf = ({ id, name = '' }: IdOrName) => `${kind.noun} ${id ?? name}`;
  return {
    subject: subjectOf,
    async run(section, context) {
      const subject = subjectOf(section);
      const matches = (await find(context, kind, section)).filter((m) => m.status !== 'DELETED');
      const [found] = matches;
      if (!found) return absent(camelCase(kind.noun), `${subject} was not found`, context);
      if (matches.length === 1) return verdictOn(found, subject, kind);
      const ids = listSome(matches.map(({ id }) => id));
      return misconfigured('AmbiguousName', `${subject} names ${matches.length} of them (${ids})`, {
        advice: 'Give its id instead of its name.',
        cause: 'resource',
      });
    },
  };
}

export const network = probeOf({
  noun: 'network',
  collection: networks,
  reason: 'NetworkStatus',
  statuses: { DOWN: degraded, ERROR: degraded },
});

export const router = probeOf({
  noun: 'router',
  collection: routers,
  reason: 'RouterStatus',
  statuses: { ERROR: degraded },
});

// The operating status tells of the members: a new cluster's balancer is OFFLINE, and rightly ready.
export const loadBalancer = probeOf({
  noun: 'load balancer',
  collection: loadBalancers,
  reason: 'LoadBalancerProvisioningStatus',
  statuses: { PENDING_UPDATE: changing, PENDING_DELETE: degraded, ERROR: degraded },
});
