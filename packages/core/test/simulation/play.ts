// `tsx play.ts FIRST COUNT` plays the schedules of those seeds. A single one is told step by step.
import { playSchedule } from './schedule.ts';

const [first, count] = process.argv.slice(2).map(Number);
const mostFailures = 20;

function tell({ story, cluster: { logs, api } }) {
  const changes = api.changes
    .filter(({ plural, at }) => plural === 'pods' && at >= 0)
    .map(({ at, type, object: { metadata, spec, status } }) => {
      const state =
        type === 'DELETED' ? 'gone' : metadata.deletionTimestamp ? 'stopping' : status.phase;
      return {
        at,
        by: 'cluster',
        message: `Pod ${metadata.name} on ${spec.nodeName ?? 'no node'}: ${state}`,
      };
    });
  console.log(story);
  for (const { at, by, message } of [...changes, ...logs].sort((a, b) => a.at - b.at)) {
    console.log(`${at.toFixed(3).padStart(8)}  ${by.padEnd(14)}${message}`);
  }
}

let [played, failures] = [0, 0];
for (; played < count && failures < mostFailures; played++) {
  const schedule = await playSchedule(first + played);
  if (count === 1) tell(schedule);
  for (const what of schedule.broken) console.log(`VIOLATION ${what}`);
  failures += Number(schedule.broken.length > 0);
  // Virtual time gives the event loop no turn, which signals and output need.
  await new Promise((resolve) => setImmediate(resolve));
}
const { user, system } = process.cpuUsage();
const cost = `${((user + system) / 1000 / played).toFixed(1)} ms of CPU each`;
console.log(`${played} schedules from seed ${first}, ${cost}: ${failures} failed.`);
process.exitCode = Number(failures > 0);
