import {
  summarizeNamed,
  unreachable,
  type Batch,
  type Finding,
  type Probe,
} from '@bellwether/core/provider';
import { readServers, type CheckedServer as Server } from '../sdk/nova.ts';
import type { Reader, Session } from '../sdk/session.ts';
import type { OpenStackSpec, Section } from '../kind.ts';
import { distinctIds } from './ids.ts';
import { probeSelectedServers } from './selected-servers.ts';
import { isStarting, verdictOn } from './server-finding.ts';

/** Nova can't filter by several IDs, and a list of a large project is dearer than a few GETs. */
const maxGets = 8;
/** So many that a list lacks are asked for by ID. If none of them exists, the list is believed. */
const maxConfirmations = 20;

/** An error is kept with its ID, so that it fails only the checks that name that server. */
type Answer = PromiseSettledResult<Server | undefined>;

async function getEach(reader: Reader, ids: readonly string[]): Promise<Map<string, Answer>> {
  const entries = ids.map(async (id) => {
    const [answer] = await Promise.allSettled([
      readServers(reader, (nova) => nova.get(reader, id)),
    ]);
    return [id, answer] as const;
  });
  return new Map(await Promise.all(entries));
}

/** A list takes a while. Checks that come meanwhile, as a fleet's do at a start, wait for it too. */
const listsUnderWay = new WeakMap<Session, Promise<Map<string, Answer>>>();

async function listAll(reader: Reader): Promise<Map<string, Answer>> {
  const listed = await readServers(reader, (nova) => nova.list(reader));
  return new Map(listed.map((value) => [value.id, { status: 'fulfilled', value }]));
}

const batch: Batch<OpenStackSpec, Session, Answer> = {
  maxIds: Infinity,
  fetch(ids, account) {
    const underWay = listsUnderWay.get(account.session);
    if (underWay) return underWay;
    if (ids.length <= maxGets) return getEach(account, ids);
    const list = listAll(account).finally(() => listsUnderWay.delete(account.session));
    listsUnderWay.set(account.session, list);
    return list;
  },
};

function serverIn(answer: Answer | undefined): Server | undefined {
  if (answer?.status === 'rejected') throw answer.reason;
  return answer?.value;
}

const unconfirmed: Finding = {
  ...unreachable("not in Nova's list, which is incomplete"),
  advice: "Use credentials of the servers' own project, or split the check.",
};

export const servers: Probe<Section<'servers'>, OpenStackSpec, Session> = {
  subject: () => 'the servers',
  async run(section, context) {
    if (!section.ids) return probeSelectedServers(section, context);
    const ids = distinctIds(section.ids);
    const shared = await context.together(batch, ids);

    // A list leaves out the servers of other projects, and those of a cell that is down.
    const unlisted = ids.filter((id) => !shared.has(id));
    const confirmed = await getEach(context, unlisted.slice(0, maxConfirmations));
    const isListComplete = [...confirmed.values()].every((answer) => {
      const server = serverIn(answer);
      return !server || server.status.endsWith('DELETED');
    });

    const answerFor = (id: string) => shared.get(id) ?? confirmed.get(id);
    const findings = ids.map((id) => {
      const answer = answerFor(id);
      const isKnown = answer !== undefined || isListComplete;
      return [id, isKnown ? verdictOn(serverIn(answer), context) : unconfirmed] as const;
    });
    return summarizeNamed(
      {
        resource: 'Server',
        plural: 'servers',
        states: new Map(findings),
        minReady: section.minReady,
        isStarting: (id) => {
          const server = serverIn(answerFor(id));
          return server !== undefined && isStarting(server);
        },
      },
      context,
    );
  },
};
