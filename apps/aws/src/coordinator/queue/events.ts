// Reads a message of the queue: bare from Auto Scaling, or from EventBridge, and either through SNS.
import { parseJson, type Notice } from '@bellwether/core/provider';
import * as z from 'zod';
import { rebalanceNotice } from '../../notices/rebalance.ts';
import { spotNotice } from '../../notices/spot.ts';
import { instanceIdPattern } from '../instance.ts';
import type { Transition } from '../lifecycle.ts';
import { downStates } from '../sources/instance-state.ts';
import { issuedAt, warningMs } from '../sources/warnings.ts';

/** What a message says of one instance. `at` is when it happened. */
export type InstanceEvent = { id: string; at: number } & (
  | { type: 'warning'; notice: Notice }
  | { type: 'stateChange' | 'scheduledEvent' }
  | { type: 'lifecycle'; transition: Transition; isWarm: boolean }
);

/** A date that is far off would keep a Node marked until then. */
const maxWarningMs = 3_600_000;

const instanceId = z.string().regex(instanceIdPattern);
const time = z.iso.datetime({ offset: true }).transform(Date.parse).optional().catch(undefined);
const action = z.enum(['terminate', 'stop', 'hibernate']);
const ofInstance = z.object({ 'instance-id': instanceId });

const object = z.record(z.string(), z.unknown());
const fromSns = z.object({ Type: z.literal('Notification'), Message: z.string() });
const fromEventBridge = z.object({
  source: z.string(),
  'detail-type': z.string(),
  time,
  detail: z.unknown(),
});
/** A test message, or the news of a launch or termination that is over. */
const groupNotification = z.object({ Event: z.string().startsWith('autoscaling:') });
const lifecycleAction = z.object({
  EC2InstanceId: instanceId,
  LifecycleTransition: z.enum([
    'autoscaling:EC2_INSTANCE_TERMINATING',
    'autoscaling:EC2_INSTANCE_LAUNCHING',
  ]),
  Destination: z.string().optional().catch(undefined),
  Time: time,
});
const testAction = z.object({ LifecycleTransition: z.literal('autoscaling:TEST_NOTIFICATION') });
/** AWS Health names an instance by its ID or by its ARN. */
const instanceArn = /^arn:[\w-]+:ec2:[\w-]*:\d*:instance\//;
const healthEvent = z.object({
  service: z.string(),
  eventTypeCategory: z.string(),
  affectedEntities: z.array(z.object({ entityValue: z.string().catch('') })).default([]),
});

/** Undefined is a detail that can't be read. */
type Reader = (detail: unknown, at: number) => InstanceEvent[] | undefined;

function reader<T>(schema: z.ZodType<T>, read: (detail: T, at: number) => InstanceEvent[]): Reader {
  return (detail, at) => {
    const result = schema.safeParse(detail);
    return result.success ? read(result.data, at) : undefined;
  };
}

const warning = (id: string, at: number, notice: Omit<Notice, 'id'>): InstanceEvent[] => [
  { type: 'warning', id, at, notice: issuedAt(at, notice) },
];

const readAction = reader(lifecycleAction, (detail, at) => [
  {
    type: 'lifecycle',
    id: detail.EC2InstanceId,
    at: Math.min(at, detail.Time ?? at),
    transition: detail.LifecycleTransition.endsWith('_LAUNCHING') ? 'launch' : 'termination',
    isWarm: detail.Destination === 'WarmPool',
  },
]);

const readLifecycle: Reader = (detail, at) =>
  groupNotification.or(testAction).safeParse(detail).success ? [] : readAction(detail, at);

const readers = new Map<string, Reader>(
  Object.entries({
    'aws.ec2 EC2 Spot Instance Interruption Warning': reader(
      ofInstance.extend({ 'instance-action': action }),
      (detail, at) => {
        const notice = spotNotice({ action: detail['instance-action'], time: at + warningMs });
        return warning(detail['instance-id'], at, notice);
      },
    ),
    'aws.ec2 EC2 Capacity Reservation Instance Interruption Warning': reader(
      ofInstance.extend({ 'instance-termination-time': time }),
      (detail, at) =>
        warning(detail['instance-id'], at, {
          kind: 'termination',
          type: 'capacity-reservation',
          description: 'EC2 will terminate this instance, as its capacity reservation ends.',
          deadline: Math.min(
            detail['instance-termination-time'] ?? at + warningMs,
            at + maxWarningMs,
          ),
        }),
    ),
    'aws.ec2 EC2 Instance Rebalance Recommendation': reader(ofInstance, (detail, at) =>
      warning(detail['instance-id'], at, rebalanceNotice),
    ),
    'aws.ec2 EC2 Instance State-change Notification': reader(
      ofInstance.extend({ state: z.string() }),
      ({ 'instance-id': id, state }, at) =>
        downStates.includes(state) ? [{ type: 'stateChange', id, at }] : [],
    ),
    'aws.health AWS Health Event': reader(healthEvent, (detail, at) => {
      if (detail.service !== 'EC2' || detail.eventTypeCategory !== 'scheduledChange') return [];
      return detail.affectedEntities
        .map(({ entityValue }) => entityValue.replace(instanceArn, ''))
        .filter((id) => instanceIdPattern.test(id))
        .map((id) => ({ type: 'scheduledEvent', id, at }));
    }),
    'aws.autoscaling EC2 Instance-terminate Lifecycle Action': readLifecycle,
    'aws.autoscaling EC2 Instance-launch Lifecycle Action': readLifecycle,
  }),
);

/** None is a message that calls for nothing. Undefined is one that can't be read. */
export function eventsIn(body: string, sentAt: number): InstanceEvent[] | undefined {
  const outer = parseJson(body, object);
  const inner = fromSns.safeParse(outer).data?.Message;
  const message = inner === undefined ? outer : parseJson(inner, object);
  const { data: event } = fromEventBridge.safeParse(message);
  if (!event) return readLifecycle(message, sentAt);
  const read = readers.get(`${event.source} ${event['detail-type']}`);
  // Nothing happens after the message that tells of it.
  return read ? read(event.detail, Math.min(event.time ?? sentAt, sentAt)) : [];
}
