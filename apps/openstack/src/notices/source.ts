import { isDeepStrictEqual } from 'node:util';
import {
  messageOf,
  RemoteClock,
  SayOnce,
  type FleetAnswer,
  type FleetContext,
  type FleetSource,
} from '@bellwether/core/provider';
import { servers } from '../sdk/nova.ts';
import type { NovaFlags } from './flags.ts';
import { NovaAccess } from './nova-access.ts';
import { powerStatesFrom } from './power-states.ts';
import { ProjectView, type Nova } from './project-view.ts';
import { serverOf } from './provider-id.ts';
import { noticesOf, type ServerState } from './server-notices.ts';

const repeatWarningAfterMs = 60_000;

/** As a rule it makes one small call a poll, however many Nodes and servers there are. */
export async function novaSource(flags: NovaFlags, context: FleetContext): Promise<FleetSource> {
  const access = await NovaAccess.load(flags, context);
  const clock = new RemoteClock(context.clock);

  function openView() {
    const { cloud } = access;
    const lifetime = new AbortController();
    const { signal } = lifetime;
    const nova: Nova = {
      clock,
      page: (query, marker) =>
        access.read(cloud, signal, (reader) =>
          servers.page({ ...reader, serviceClock: clock }, query, marker),
        ),
      get: (id) => access.read(cloud, signal, (reader) => servers.get(reader, id)),
    };
    const view = new ProjectView(nova, flags.pollInterval, { ...context, signal });
    return { cloud, view, close: () => lifetime.abort() };
  }
  let current = openView();
  context.signal.addEventListener('abort', () => current.close());

  const said = new SayOnce({ clock, afterMs: repeatWarningAfterMs });
  // Never from the view, whose answers may be a poll old.
  const powerStates = powerStatesFrom(
    (id, signal) => access.read(access.cloud, signal, (reader) => servers.get(reader, id)),
    (id, error) => {
      if (!said.isNew('power')) return;
      context.log.warn(`Cannot tell whether server ${id} is off: ${messageOf(error)}`);
    },
  );

  return {
    name: 'nova',
    kinds: ['termination', 'maintenance'],
    intervalMs: flags.pollInterval,
    timeoutMs: Math.max(120_000, 2 * flags.cloudTimeout),
    scope: flags.osRegionName,
    get adviceIfUnseen() {
      return current.view.hasListed
        ? `Check that cloud "${flags.osCloud}" in clouds.yaml has their project and region, and that no cell of Nova is down.`
        : 'The first list of servers has not reached its last page yet.';
    },
    now: () => clock.now(),
    powerStates: flags.outOfService ? powerStates : undefined,
    machineOf: (providerID) => serverOf(providerID, access.cloud.region),
    async poll(wanted, signal, tellLater, registered) {
      // Before any wait, in which a page might arrive.
      for (const id of registered ?? []) current.view.noteRegistered(id);
      // What was seen with some credentials says nothing about a 404 with others.
      if (!isDeepStrictEqual(await access.reload(), current.cloud)) {
        current.close();
        current = openView();
      }
      signal.throwIfAborted();
      const tell = (states: readonly ServerState[]) => tellLater(answerFor(states));
      return answerFor(await current.view.poll({ wanted, signal, tell }));
    },
  };
}

const answerFor = (states: readonly ServerState[]): FleetAnswer =>
  new Map(states.map((server) => [server.id, noticesOf(server)]));
