import { parseJson, type Notice, type NoticeSource } from '@bellwether/core/provider';
import * as z from 'zod';
import type { Reader } from './imds.ts';

const item = 'events/recommendations/rebalance';

/** Its time is when it was issued, and no deadline. */
const recommendation = z.object({ noticeTime: z.string() });

export const rebalanceNotice: Notice = {
  kind: 'rebalance',
  id: 'rebalance-recommendation',
  type: 'rebalance-recommendation',
  description: 'EC2 says that this Spot Instance is at an elevated risk of interruption.',
};

export function rebalanceSource(imds: Reader, intervalMs: number): NoticeSource {
  return {
    name: 'rebalance',
    kinds: ['rebalance'],
    intervalMs,
    timeoutMs: 5000,
    async poll(signal) {
      const body = await imds.read(item, signal);
      if (body === undefined) return [];
      if (!parseJson(body, recommendation)) throw new Error(`${item} holds no recommendation`);
      return [rebalanceNotice];
    },
  };
}
