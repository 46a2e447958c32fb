import type { Clock, Notice, NoticeSource } from '@bellwether/core/provider';
import type { Reader } from './imds.ts';
import {
  isLongPast,
  parseInstanceAction,
  parseTerminationTime,
  spotNotice,
  type SpotInterruption,
} from './spot.ts';

function readInstanceAction(body: string): Notice[] {
  const interruption = parseInstanceAction(body);
  if (!interruption) throw new Error('spot/instance-action holds no known action and time');
  return [spotNotice(interruption)];
}

export function instanceActionSource(imds: Reader, intervalMs: number): NoticeSource {
  return {
    name: 'spot-instance-action',
    kinds: ['termination'],
    intervalMs,
    timeoutMs: 3000,
    async poll(signal) {
      const body = await imds.read('spot/instance-action', signal);
      return body === undefined ? [] : readInstanceAction(body);
    },
  };
}

/**
 * EC2 may fill this older item with something that is no time while all is well. If that were always
 * an error, no notice could ever be withdrawn there. So it is one only while this source's own notice
 * stands, which ends at the latest when its time is long past.
 */
export function terminationTimeSource(
  imds: Reader,
  intervalMs: number,
  clock: Pick<Clock, 'now'>,
): NoticeSource {
  let last: SpotInterruption | undefined;
  const standing = () => (last && !isLongPast(last, clock.now()) ? [spotNotice(last)] : []);
  return {
    name: 'spot-termination-time',
    kinds: ['termination'],
    intervalMs,
    timeoutMs: 5000,
    async poll(signal) {
      const body = await imds.read('spot/termination-time', signal);
      const interruption = body === undefined ? undefined : parseTerminationTime(body);
      if (body !== undefined && !interruption && standing().length > 0) {
        throw new Error('spot/termination-time no longer holds a time');
      }
      last = interruption;
      return standing();
    },
  };
}
