// The page of reasons and Events: from the tables in the source, and each project's reasons.yaml.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';
import { parse } from 'yaml';
import * as z from 'zod';
import { ROOT } from '../setup/shell.js';
import { cloudNames, clouds, code, page, table } from './markdown.ts';
import { constantNamed, syntaxOf } from './source.ts';

const reasonsSchema = z.array(
  z.strictObject({ reasons: z.array(z.string()), state: z.string(), advice: z.string() }),
);

export const reasonsOf = (project: string) =>
  reasonsSchema.parse(parse(readFileSync(join(ROOT, project, 'reasons.yaml'), 'utf8')));

const eventsSchema = z.array(
  z.strictObject({ reason: z.string(), object: z.string(), type: z.string(), meaning: z.string() }),
);

export const otherEvents = eventsSchema.parse(
  parse(readFileSync(join(ROOT, 'tools/docs/events.yaml'), 'utf8')),
);

/** A row for each member of a table in the source: its name, the strings in its value, and its comment. */
function rowsOf(nodes: readonly ts.Node[], constant: string): string[][] {
  const value = constantNamed(nodes, constant);
  const members = value && ts.isAsExpression(value) ? value.expression : value;
  if (!members || !ts.isObjectLiteralExpression(members))
    throw new Error(`${constant} is no table`);
  return members.properties.filter(ts.isPropertyAssignment).map((member) => {
    const [doc] = ts.getJSDocCommentsAndTags(member);
    const meaning = ts.getTextOfJSDocComment(doc?.comment);
    if (!meaning)
      throw new Error(`${constant}.${member.name.getText()} needs a comment for the manual`);
    const strings = member.initializer.getText().match(/(?<=')\w+(?=')/g) ?? [];
    return [code(member.name.getText()), ...strings, meaning];
  });
}

export function reasonsPage(): string {
  const core = syntaxOf('packages/core');
  const reasons = (project: string) =>
    table(
      ['Reason', 'State', 'What to do'],
      reasonsOf(project).map(({ reasons: names, state, advice }) => [
        names.map(code).join(', '),
        state,
        advice,
      ]),
    );
  return page(
    '# Reasons and Events',
    "## A notice's conditions",
    "`Terminating` has the reason `TerminationRequested`, and `RebalanceRecommended` has its own name as its reason. The reason of `MaintenanceScheduled` is the cloud's name for the event, in CamelCase, or else `Drill` or `DrainRequested`. When a notice is withdrawn or over, its condition is False with the reason `NoticeWithdrawn`.",
    "## A drain's conditions",
    'A drain shows in the Node conditions `DrainInProgress` and `Drained`, which always have the same reason.',
    table(['Reason', '`DrainInProgress`', '`Drained`', 'Meaning'], rowsOf(core, 'drainReasons')),
    '## Events on a Node',
    "Each change of a notice's condition is an Event with that condition's reason. These tell of what Bellwether does about it, and each is counted in `bellwether_node_actions_total`. Those about one pod are also Events on that pod.",
    table(['Reason', 'Type', 'Meaning'], rowsOf(core, 'nodeSteps')),
    '## Other Events',
    "Each change of a check's condition `Ready` is an Event with that condition's reason.",
    table(
      ['Reason', 'On', 'Type', 'Meaning'],
      otherEvents.map(({ reason, object, type, meaning }) => [code(reason), object, type, meaning]),
    ),
    "## A check's conditions",
    '[How checks work](../checks.md#states) explains the states. "Absent" means pending, or degraded once the check has been ready. `<State>` is the cloud\'s own word in CamelCase. The codes that begin with `ERR_` are Gardener\'s, in `status.lastError.codes`.',
    '### On every cloud',
    reasons('packages/core'),
    ...clouds.flatMap((cloud) => [`### On ${cloudNames[cloud]}`, reasons(`apps/${cloud}`)]),
  );
}
