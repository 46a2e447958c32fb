// The page of metrics and alerts, from where the source registers them and from the charts' rules.
import ts from 'typescript';
import { clouds, code, page, table } from './markdown.ts';
import { chartFile } from './schemas.ts';
import { calleeOf, constantNamed, projects, syntaxOf } from './source.ts';

const types: Record<string, string> = {
  counter: 'counter',
  histogram: 'histogram',
  gauge: 'gauge',
  sampled: 'gauge',
  streamed: 'gauge',
  gaugeByNode: 'gauge',
};

function metricRows(nodes: readonly ts.Node[]): string[][] {
  const valueOf = (node: ts.Node | undefined) =>
    node && ts.isIdentifier(node) ? constantNamed(nodes, node.text, node) : node;
  return nodes.filter(ts.isCallExpression).flatMap((call) => {
    const callee = calleeOf(call);
    const [name, help, labels] = call.arguments.map(valueOf);
    if (!Object.hasOwn(types, callee) || !name || !ts.isStringLiteral(name)) return [];
    if (!help || !ts.isStringLiteral(help)) throw new Error(`Cannot read the help of ${name.text}`);
    const names =
      callee === 'gaugeByNode' ? ['node'] : (labels?.getText().match(/(?<=')\w+(?=')/g) ?? []);
    return [
      [code(`bellwether_${name.text}`), types[callee] ?? '', names.map(code).join(', '), help.text],
    ];
  });
}

interface Alert {
  alert: string;
  for?: string;
  labels: { severity: string };
  annotations: { summary: string; description: string };
}

/** A template's value as a placeholder: `{{ $labels.node }}` is `NODE`. */
const withPlaceholders = (text: string) =>
  text.replace(/\{\{ \$(?:labels\.)?(\w+).*?\}\}|\$(JOB)/g, (_, label?: string, job?: string) =>
    (label ?? job ?? '').toUpperCase(),
  );

function alertSections(): string[] {
  const all = clouds.flatMap((cloud) =>
    Object.values(chartFile(cloud, 'generated/alerts.yaml') as Record<string, Alert[]>).flat(),
  );
  const names = [...new Set(all.map(({ alert }) => alert))].sort();
  return names.flatMap((name) => {
    const rules = all.filter(({ alert }) => alert === name);
    const paragraphs = rules.map(({ for: wait, labels, annotations: { summary, description } }) => {
      const when = wait ? `after ${wait}` : 'at once';
      return withPlaceholders(`**${labels.severity}, ${when}.** ${summary} ${description}`);
    });
    return [`### ${name}`, ...new Set(paragraphs)];
  });
}

export function metricsPage(): string {
  const rows = projects.flatMap((project) => metricRows(syntaxOf(project)));
  return page(
    '# Metrics and alerts',
    '[Alerts and notifications](../alerts.md) says how to turn these on.',
    '## Alerts',
    "Each entry begins with the severity, and how long the trouble must last. Words in capitals stand for the alert's labels and value.",
    ...alertSections(),
    '## Metrics',
    "Each program serves those that concern it at `/metrics`, beside Node.js's own. A standby has no series about checks or Nodes.",
    table(
      ['Metric', 'Type', 'Labels', 'Meaning'],
      rows.sort(([a = ''], [b = '']) => Number(a > b) - Number(a < b)),
    ),
  );
}
