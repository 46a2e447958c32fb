import type { NoticeSource } from '@bellwether/core/provider';
import type { Reader } from './imds.ts';

const item = 'autoscaling/target-lifecycle-state';

/** What Auto Scaling is about to do, by target state. In the others the instance runs on. */
const fates = new Map([
  ['Terminated', 'terminate this instance'],
  ['Warmed:Terminated', 'terminate this instance of its warm pool'],
  ['Warmed:Stopped', 'stop this instance for its warm pool'],
  ['Warmed:Hibernated', 'hibernate this instance for its warm pool'],
  ['Warmed:Running', 'return this instance to its warm pool'],
]);
const runningStates = new Set(['InService', 'Standby', 'Detached']);

/** There is no deadline: the group's lifecycle hook decides it, and metadata does not tell. */
export function autoScalingSource(imds: Reader, intervalMs: number): NoticeSource {
  let hasServed = false;
  return {
    name: 'auto-scaling',
    kinds: ['termination'],
    intervalMs,
    timeoutMs: 5000,
    async poll(signal, shown = []) {
      const state = (await imds.read(item, signal))?.trim();
      hasServed ||= state === 'InService';
      if (state === undefined || runningStates.has(state)) return [];
      const id = `auto-scaling-${state}`;
      // One that was launched into the pool loses nothing by running there.
      if (state === 'Warmed:Running' && !hasServed && !shown.includes(id)) return [];
      const fate = fates.get(state);
      if (!fate) throw new Error(`${item} holds no known state`);
      const description = `EC2 Auto Scaling will ${fate}.`;
      return [{ kind: 'termination', id, type: state, description, mayGetDeadline: true }];
    },
  };
}
