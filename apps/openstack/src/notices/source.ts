import { isDeepStrictEqual } from 'node:util';
import {
  messageOf,
  timestamp,
  withTimeout,
  type FleetAnswer,
  type FleetContext,
  type FleetSource,
} from '@bellwether/core/provider';
import { servers } from '../sdk/nova.ts';
import { Absences } from './absences.ts';
import type { NovaFlags } from './flags.ts';
import { NovaAccess } from './nova-access.ts';
import { serverOf } from './provider-id.ts';
import { noticesOf, type ServerState } from './server-notices.ts';

/** The marks that the list calls for wait no longer than this for news of the missing servers. */
const inquiryWaitMs = 750;
const askAgainAfterPolls = 12;

/** Lists the project's servers once a poll, however many Nodes there are. */
export async function novaSource(flags: NovaFlags, context: FleetContext): Promise<FleetSource> {
  const { clock, log, signal: shutdown } = context;
  const nova = await NovaAccess.load(flags, context);
  // What was seen with some credentials says nothing about a 404 with others.
  const afresh = () => ({
    cloud: nova.cloud,
    absences: new Absences(clock, askAgainAfterPolls * flags.pollInterval),
  });
  let view = afresh();
  let inquiry: Promise<void> | undefined;
  let problem: string | undefined;

  /** It may outlast its poll, and never rejects. */
  async function inquire({ cloud, absences }: typeof view): Promise<void> {
    try {
      await absences.inquire({
        changedSince: (time) =>
          nova.read(cloud, shutdown, (at) =>
            servers.list(at, [['changes-since', timestamp(time)]]),
          ),
        get: (id) => nova.read(cloud, shutdown, (at) => servers.get(at, id)),
      });
      problem = undefined;
    } catch (error) {
      const message = `Cannot tell whether the servers that Nova does not list are deleted. ${messageOf(error)}`;
      if (message !== problem && !shutdown.aborted) log.warn(message);
      problem = message;
    }
  }

  const poll: FleetSource['poll'] = async (machines, signal, tellLater) => {
    if (!isDeepStrictEqual(await nova.reload(), view.cloud)) view = afresh();
    const { cloud, absences } = view;
    const listed = await nova.read(cloud, signal, (at) => servers.list(at));
    absences.noteList(new Set(listed.map(({ id }) => id)), machines);
    const deleted = () => [...absences.deleted].map((id) => ({ id, status: 'DELETED' }));

    if (!inquiry) {
      const begun = (inquiry = inquire(view).finally(() => (inquiry = undefined)));
      await withTimeout({ clock, timeoutMs: inquiryWaitMs, signal }, () => begun).catch(() => {
        void begun.then(() => tellLater(answerFor(deleted())));
      });
    }
    return answerFor([...listed, ...deleted()]);
  };

  return {
    name: 'nova',
    kinds: ['termination', 'maintenance'],
    intervalMs: flags.pollInterval,
    timeoutMs: Math.max(120_000, 2 * flags.cloudTimeout),
    scope: flags.osRegionName,
    adviceIfUnseen: `Check that cloud "${flags.osCloud}" in clouds.yaml has their project and region, and that no cell of Nova is down.`,
    machineOf: (providerID) => serverOf(providerID, nova.cloud.region),
    poll,
  };
}

function answerFor(states: readonly ServerState[]): FleetAnswer {
  return new Map(
    states.flatMap((server) => {
      const notices = noticesOf(server);
      return notices ? [[server.id, notices] as const] : [];
    }),
  );
}
