import type { NoticeSource } from '@bellwether/core/provider';
import type { Reader } from './imds.ts';

const item = 'autoscaling/target-lifecycle-state';

/** What Auto Scaling is about to do, by target state. In the others the instance runs on. */
const fates = new Map([
  ['Terminated', 'terminate this instance'],
  ['Warmed:Terminated', 'terminate this instance of its warm pool'],
  ['Warmed:Stopped', 'stop this instance for its warm pool'],
  ['Warmed:Hibernated', 'hibernate this instance for its warm pool'],
]);
const runningStates = new Set(['InService', 'Standby', 'Detached', 'Warmed:Running']);

/** There is no deadline: the group's lifecycle hook decides it, and metadata does not tell. */
export function autoScalingSource(imds: Reader, intervalMs: number): NoticeSource {
  return {
    name: 'auto-scaling',
    kinds: ['termination'],
    intervalMs,
    timeoutMs: 5000,
    async poll(signal) {
      const state = (await imds.read(item, signal))?.trim();
      if (state === undefined || runningStates.has(state)) return [];
      const fate = fates.get(state);
      if (!fate) throw new Error(`${item} holds no known state`);
      const description = `EC2 Auto Scaling will ${fate}.`;
      return [{ kind: 'termination', id: `auto-scaling-${state}`, type: state, description }];
    },
  };
}
