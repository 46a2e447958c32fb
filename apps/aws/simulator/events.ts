// What AWS puts into a queue, in the forms that its manuals give.
import { randomUUID } from 'node:crypto';
import type { LifecycleHook } from './services/lifecycle.ts';

const event = (source: string, type: string, detail: object, time: Date) => ({
  version: '0',
  id: randomUUID(),
  'detail-type': type,
  source,
  account: '123456789012',
  time: time.toISOString().replace(/\.\d+/, ''),
  region: 'eu-west-1',
  resources: [],
  detail,
});

const ofInstance = (type: string, id: string, detail: object, time: Date) =>
  event('aws.ec2', type, { 'instance-id': id, ...detail }, time);

type Place = 'EC2' | 'AutoScalingGroup' | 'WarmPool';
/** A hook, and the way of the instance that it holds, if that is not between EC2 and the group. */
type Occasion = LifecycleHook & {
  Origin?: Place;
  Destination?: Place;
  Action?: 'ReplaceRootVolume';
};

const lifecycleDetail = (id: string, group: string, { name, transition, ...way }: Occasion) => ({
  LifecycleActionToken: randomUUID(),
  AutoScalingGroupName: group,
  LifecycleHookName: name,
  EC2InstanceId: id,
  LifecycleTransition: `autoscaling:EC2_INSTANCE_${transition}`,
  Origin: way.Origin ?? (transition === 'LAUNCHING' ? 'EC2' : 'AutoScalingGroup'),
  Destination: way.Destination ?? (transition === 'LAUNCHING' ? 'AutoScalingGroup' : 'EC2'),
  Action: way.Action,
});

export const queueEvents = {
  spot: (id: string, { action = 'terminate', time = new Date() } = {}) =>
    ofInstance('EC2 Spot Instance Interruption Warning', id, { 'instance-action': action }, time),

  capacityReservation: (id: string, endsAt: Date, time = new Date()) =>
    ofInstance(
      'EC2 Capacity Reservation Instance Interruption Warning',
      id,
      { 'instance-action': 'terminate', 'instance-termination-time': endsAt.toISOString() },
      time,
    ),

  rebalance: (id: string, time = new Date()) =>
    ofInstance('EC2 Instance Rebalance Recommendation', id, {}, time),

  stateChange: (id: string, state: string, time = new Date()) =>
    ofInstance('EC2 Instance State-change Notification', id, { state }, time),

  /** AWS names an instance by its ID in some events, and by its ARN in others. */
  scheduledChange(ids: string[], time = new Date()) {
    const detail = {
      service: 'EC2',
      eventTypeCode: 'AWS_EC2_INSTANCE_REBOOT_MAINTENANCE_SCHEDULED',
      eventTypeCategory: 'scheduledChange',
      affectedEntities: ids.map((entityValue) => ({ entityValue })),
    };
    return event('aws.health', 'AWS Health Event', detail, time);
  },

  lifecycle(id: string, group: string, hook: Occasion, time = new Date()) {
    const type = `EC2 Instance-${hook.transition === 'LAUNCHING' ? 'launch' : 'terminate'} Lifecycle Action`;
    return event('aws.autoscaling', type, lifecycleDetail(id, group, hook), time);
  },

  /** As a hook sends it to its own notification target. */
  bareLifecycle: (id: string, group: string, hook: Occasion, time = new Date()) => ({
    Service: 'AWS Auto Scaling',
    Time: time.toISOString(),
    ...lifecycleDetail(id, group, hook),
  }),

  test: () => ({ Service: 'AWS Auto Scaling', Event: 'autoscaling:TEST_NOTIFICATION' }),

  throughSns: (message: object) => ({
    Type: 'Notification',
    MessageId: randomUUID(),
    TopicArn: 'arn:aws:sns:eu-west-1:123456789012:events',
    Message: JSON.stringify(message),
    Timestamp: new Date().toISOString(),
  }),
};
