// An assessment in words.
import { drawTree, listSome, oneLine, styleFor, wrap } from '@bellwether/core/internal';
import { span } from './causes.ts';
import type { Assessment, Risk } from './risks.ts';

const maxColumns = 80;

const headlines = {
  lost: ['bad', 'is lost for good'],
  down: ['bad', 'goes down'],
  blocked: ['bad', 'cannot leave'],
  cutShort: ['waiting', 'is cut short'],
  degraded: ['waiting', 'runs short of pods'],
} as const;

const count = (n: number, noun: string) => `${n} ${noun}${n === 1 ? '' : 's'}`;

function describeRisk(
  { workload, harm, causes }: Risk,
  style: { color: boolean; columns: number },
) {
  const [tone, headline] = headlines[harm];
  const field = (name: string, text: string) =>
    wrap(oneLine(text), style.columns - 9).map(
      (line, at) => `  ${(at ? '' : name).padEnd(7)}${line}\n`,
    );
  const lines = causes.flatMap(({ nodes, cause, fix }, at) => [
    ...(nodes.join() === causes[at - 1]?.nodes.join() ? [] : field('On', listSome(nodes))),
    ...field('Cause', cause),
    ...field('Fix', fix),
  ]);
  const head = drawTree([{ tone, label: workload, cells: [headline], children: [] }], style);
  return head + lines.join('');
}

function describeSavings({ saved, givenTime }: Assessment): string {
  const gains = [
    saved.length > 0 && `saves ${count(saved.length, 'workload')}`,
    givenTime.length > 0 && `gives ${count(givenTime.length, 'job')} time`,
  ].filter(Boolean);
  return `Against a plain drain, Bellwether ${gains.join(' and ') || 'saves nothing here'}.`;
}

export function describeAssessment(
  assessment: Assessment,
  style: { color: boolean; columns: number },
) {
  const { noticeMs, nodes, workloads, risks } = assessment;
  const which = nodes === 1 ? 'the node' : `any one of ${nodes} nodes`;
  const event = noticeMs < Infinity ? `got ${span(noticeMs)} of notice` : 'drained';
  const paragraph = (text: string) => `${wrap(text, style.columns).join('\n')}\n`;
  const verdict =
    risks.length > 0
      ? `At risk: ${risks.length} of ${count(workloads, 'workload')}.`
      : `Nothing is at risk, of ${count(workloads, 'workload')}.`;
  return [
    paragraph(`If ${which} ${event}, with Bellwether's default install:`),
    ...risks.map((risk) => describeRisk(risk, style)),
    paragraph(verdict) + paragraph(describeSavings(assessment)),
  ].join('\n');
}

export function printAssessment(assessment: Assessment): void {
  const { color, columns = maxColumns } = styleFor(process.stdout);
  const style = { color, columns: Math.min(columns || maxColumns, maxColumns) };
  process.stdout.write(describeAssessment(assessment, style));
}
