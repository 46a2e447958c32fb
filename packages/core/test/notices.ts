import { nodeSchema } from '../src/nodes/model/node.ts';
import { markChanges } from '../src/nodes/model/marks.ts';
import { annotationChanges } from '../src/nodes/model/notice-record.ts';
import { standingNotices } from '../src/nodes/notices/standing.ts';
import { NoticeStore } from '../src/nodes/notices/store.ts';

export const minutes = (count) => count * 60_000;
export const epoch = Date.parse('2030-01-01T12:00:00Z');
export const notice = (kind, more) => ({
  kind,
  id: kind,
  type: kind,
  description: 'Going',
  ...more,
});
export const source = (name, more) => ({
  name,
  kinds: ['termination', 'maintenance', 'rebalance'],
  ...more,
});

/** A Node as JSON, and programs that write their notices to it as the condition reconciler does. */
export function recordedNode({ conditions = [], annotations = {}, ready = 'True' } = {}) {
  const time = { now: epoch };
  const clock = { now: () => time.now };
  const stored = {
    metadata: { name: 'a', uid: 'u', resourceVersion: '1', annotations },
    status: { conditions: [{ type: 'Ready', status: ready }, ...conditions] },
  };
  const node = () => nodeSchema.parse(stored);

  function program(sources, { adoptsMarks = true, ...flags } = {}) {
    const store = new NoticeStore(sources, { adoptsMarks, clock });
    const actions = { action: 'drain', onMaintenance: 'drain', onRebalance: 'cordon' };
    const policy = { ...actions, maintenanceLead: minutes(10), ...flags };
    const standing = () => standingNotices(node(), store.answers('a'), policy, time.now);

    /** Gives whether it wrote. */
    function reconcile() {
      const wanted = standing();
      const marks = markChanges(node(), wanted, time.now);
      const changes = Object.entries(annotationChanges(node().notices ?? [], wanted.notices));
      const all = Object.entries({
        ...stored.metadata.annotations,
        ...Object.fromEntries(changes),
      });
      stored.metadata.annotations = Object.fromEntries(all.filter(([, text]) => text !== null));
      const kept = stored.status.conditions.filter((old) =>
        marks.every((m) => m.type !== old.type),
      );
      stored.status.conditions = [...kept, ...marks];
      return marks.length + changes.length > 0;
    }
    const answer = (notices, from = sources[0]) => (store.post('a', from, notices), reconcile());
    return { standing, reconcile, answer };
  }

  const condition = (type = 'Terminating') => stored.status.conditions.find((c) => c.type === type);
  return { time, stored, node, program, condition };
}
