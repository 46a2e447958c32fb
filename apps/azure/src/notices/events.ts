import { eventDate, type Notice, type NoticeKind } from '@bellwether/core/provider';
import * as z from 'zod';

interface Meaning {
  kind: NoticeKind;
  /** Completes "Azure …". */
  says: string;
  harmless?: true;
}

const meanings = new Map<string, Meaning>([
  ['Preempt', { kind: 'termination', says: 'will evict this Spot VM' }],
  ['Terminate', { kind: 'termination', says: 'will delete this VM' }],
  ['Reboot', { kind: 'maintenance', says: 'will reboot this VM' }],
  ['Redeploy', { kind: 'maintenance', says: 'will move this VM to another host' }],
  ['Freeze', { kind: 'maintenance', says: 'will pause this VM briefly', harmless: true }],
  ['SpotRebalanceRecommendation', { kind: 'rebalance', says: 'may soon evict this Spot VM' }],
]);
const unknownType: Meaning = { kind: 'maintenance', says: 'has scheduled an event for this VM' };

const addressed = z.object({ Resources: z.array(z.string()) });
const details = z.object({
  EventType: z.string().min(1),
  EventId: z.string().catch(''),
  // An event leaves the list when it is over, so one with no status still stands.
  EventStatus: z.unknown().default('Scheduled'),
  NotBefore: eventDate.optional().catch(undefined),
  Description: z.string().catch(''),
  EventSource: z.string().catch(''),
});

export interface Reader {
  vmName: string;
  mayAcknowledge: boolean;
  /** Whether the action for each kind is `drain`. */
  drains: Partial<Record<NoticeKind, boolean>>;
}

/** This VM's notice in an event, none if it is a neighbour's, or undefined if it can't be read. */
export function readEvent(
  entry: unknown,
  { vmName, mayAcknowledge, drains }: Reader,
): Notice[] | undefined {
  const resources = addressed.safeParse(entry).data?.Resources;
  if (!resources) return undefined;
  // Azure's names ignore case, and its services do not all keep it.
  const isThisVm = (name: string) => name.toLowerCase() === vmName.toLowerCase();
  if (!resources.some(isThisVm)) return [];

  const { data: event } = details.safeParse(entry);
  if (!event) return undefined;
  const { EventType: type, EventId: id, EventStatus: status, Description: why } = event;
  const { kind, says, harmless = false } = meanings.get(type) ?? unknownType;
  // A status that we do not know may mean "called off", and a wrong mark costs a machine.
  if (kind === 'termination' && status !== 'Scheduled' && status !== 'Started') return undefined;

  const underWay = status === 'Started';
  const isAwaited = status === 'Scheduled' && kind !== 'rebalance';
  // An acknowledgement starts the event for every VM that it names.
  const isAlone = resources.every(isThisVm);
  // Our polling is what makes a user's own restart wait for NotBefore, so we end that wait.
  const isRequested = event.EventSource === 'User' && isAlone && !harmless && drains[kind] === true;
  const label = `${type} event${id && ` ${id}`}${underWay ? ', started' : ''}`;
  return [
    {
      kind,
      id: id || type,
      type,
      description: `Azure ${says} (${label}). ${why}`.trim(),
      deadline: isAwaited ? event.NotBefore : undefined,
      underWay,
      harmless,
      isRequested,
      acknowledgeable: (mayAcknowledge || isRequested) && isAwaited && isAlone && id !== '',
    },
  ];
}
