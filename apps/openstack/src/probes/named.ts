// The sections that name one resource by its ID or its name, or select some by their tags.
import {
  absent,
  camelCase,
  changing,
  degraded,
  describeTags,
  listSome,
  misconfigured,
  pending,
  ready,
  sharedQuery,
  summarizeMembers,
  type Finding,
  type MemberState,
  type Probe,
  type ProbeContext,
} from '@bellwether/core/provider';
import type { IdOrName, OpenStackSpec, Section } from '../kind.ts';
import type { Collection } from '../sdk/collection.ts';
import { networks, routers, type Named } from '../sdk/networking.ts';
import { loadBalancers, poolsOf, type Pool } from '../sdk/octavia.ts';
import type { Session } from '../sdk/session.ts';
import { distinctTags, listTagged } from '../sdk/tags.ts';
import { distinctIds, eachById, filteredById, type ById } from './ids.ts';
import { shortageOfTargets } from './targets.ts';

/** A network's and a router's section are a load balancer's without `minHealthyTargets`. */
type Wanted = Section<'loadBalancer'>;
type Context = ProbeContext<OpenStackSpec, Session>;

interface Kind {
  noun: string;
  collection: Collection<Named>;
  byId: ById<Named>;
  /** What a status's reason starts with. */
  reason: string;
  /** Any other status than these and ACTIVE is pending. */
  statuses: Partial<Record<string, typeof pending>>;
  /** The statuses that are no fault in what a selector matches. */
  whenSelected: Partial<Record<string, 'starting' | 'leaving' | 'ACTIVE'>>;
}

const advice = (outcome: typeof pending, noun: string) =>
  outcome === degraded ? `Repair or replace the ${noun}.` : 'Wait for it to finish.';

/** The message is the state alone. */
function verdictOn(found: Named, { noun, reason, statuses }: Kind): Finding {
  // Such a resource carries no traffic, and still reads ACTIVE.
  if (found.admin_state_up === false) {
    return degraded(`${camelCase(noun)}AdminStateDown`, 'administratively down', {
      advice: 'Enable it.',
    });
  }
  if (found.status === 'ACTIVE') return ready('ACTIVE');
  const outcome = statuses[found.status.toUpperCase()] ?? pending;
  return outcome(reason + camelCase(found.status), found.status.slice(0, 64), {
    advice: advice(outcome, noun),
  });
}

const pools = sharedQuery<OpenStackSpec, Session, string, Pool[]>((id, account) =>
  poolsOf(account, id),
);

async function stateOf(found: Named, kind: Kind, wanted: Wanted, context: Context) {
  const verdict = verdictOn(found, kind);
  const needed = wanted.minHealthyTargets;
  if (needed === undefined || !['ready', 'changing'].includes(verdict.outcome)) return verdict;
  return shortageOfTargets(await pools(found.id, context), needed, context) ?? verdict;
}

async function find(context: Context, { collection, byId }: Kind, { id, name = '' }: IdOrName) {
  if (id === undefined) {
    // Some databases compare names without case.
    return (await collection.list(context, [['name', name]])).filter((each) => each.name === name);
  }
  return [...(await context.together(byId, distinctIds([id]))).values()];
}

function probeOf(kind: Kind): Probe<Wanted, OpenStackSpec, Session> {
  const { noun, collection, whenSelected } = kind;
  const resource = camelCase(noun);
  const subjectOf = ({ id, name = '', tags }: Wanted) =>
    tags ? `${noun}s with ${describeTags(tags)}` : `${noun} ${id ?? name}`;
  const select = sharedQuery<OpenStackSpec, Session, string[], Named[]>((tags, account) =>
    listTagged(account, collection, { tags, plural: `${noun}s` }),
  );

  async function probeSelected(wanted: Wanted, context: Context): Promise<Finding> {
    const matches = await select(distinctTags(wanted.tags), context);
    const entries = matches.map(async (found): Promise<[string, MemberState]> => {
      const status = whenSelected[found.status.toUpperCase()] ?? found.status;
      if (status === 'starting' || status === 'leaving') return [found.id, status];
      return [found.id, await stateOf({ ...found, status }, kind, wanted, context)];
    });
    const states = new Map(await Promise.all(entries));
    const { minReady, minMatches } = wanted;
    return summarizeMembers(
      { resource, plural: subjectOf(wanted), states, minReady, minMatches },
      context,
    );
  }

  async function probeNamed(wanted: Wanted, context: Context): Promise<Finding> {
    const subject = subjectOf(wanted);
    const matches = (await find(context, kind, wanted)).filter((m) => m.status !== 'DELETED');
    const [found] = matches;
    if (!found) return absent(resource, `${subject} was not found`, context);
    if (matches.length === 1) {
      const state = await stateOf(found, kind, wanted, context);
      return { ...state, message: `${subject} is ${state.message}` };
    }
    const ids = listSome(matches.map(({ id }) => id));
    return misconfigured('AmbiguousName', `${subject} names ${matches.length} of them (${ids})`, {
      advice: 'Give its id instead of its name.',
      cause: 'resource',
    });
  }

  return {
    subject: subjectOf,
    run: (wanted, context) => (wanted.tags ? probeSelected : probeNamed)(wanted, context),
  };
}

export const network = probeOf({
  noun: 'network',
  collection: networks,
  byId: filteredById(networks, 'status', 'admin_state_up'),
  reason: 'NetworkStatus',
  statuses: { DOWN: degraded, ERROR: degraded },
  whenSelected: { BUILD: 'starting' },
});

export const router = probeOf({
  noun: 'router',
  collection: routers,
  byId: filteredById(routers, 'status', 'admin_state_up'),
  reason: 'RouterStatus',
  statuses: { ERROR: degraded },
  whenSelected: { ALLOCATING: 'starting' },
});

// The operating status tells of the members: a new cluster's balancer is OFFLINE, and rightly ready.
export const loadBalancer = probeOf({
  noun: 'load balancer',
  collection: loadBalancers,
  byId: eachById(loadBalancers),
  reason: 'LoadBalancerProvisioningStatus',
  statuses: { PENDING_UPDATE: changing, PENDING_DELETE: degraded, ERROR: degraded },
  whenSelected: {
    PENDING_CREATE: 'starting',
    // Each member that scaling adds or removes puts it in this state, and it serves meanwhile.
    PENDING_UPDATE: 'ACTIVE',
    PENDING_DELETE: 'leaving',
    DELETED: 'leaving',
  },
});
