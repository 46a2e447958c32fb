import { styleText } from 'node:util';
import { oneLine } from '../util/text.ts';

export type Tone = 'good' | 'waiting' | 'bad' | 'unknown';

export interface Row {
  tone: Tone;
  label: string;
  /** Short columns, aligned across the tree: a reason, an age. */
  cells: readonly string[];
  message?: string | undefined;
}

export interface Branch extends Row {
  children: readonly Row[];
}

const symbols = {
  good: { sign: '✔', color: 'green' },
  waiting: { sign: '●', color: 'yellow' },
  bad: { sign: '✘', color: 'red' },
  unknown: { sign: '?', color: 'magenta' },
} as const;

export function toneOf(condition: { status: string; severity?: string } | undefined): Tone {
  if (condition?.status === 'True') return 'good';
  if (condition?.status !== 'False') return 'unknown';
  return condition.severity === 'Error' ? 'bad' : 'waiting';
}

/** Colour is for terminals, unless NO_COLOR or FORCE_COLOR says otherwise. */
export function wantsColor(stream: NodeJS.WriteStream, env = process.env): boolean {
  if (env.FORCE_COLOR) return env.FORCE_COLOR !== '0';
  return stream.isTTY && !env.NO_COLOR && env.TERM !== 'dumb';
}

export interface TreeStyle {
  color: boolean;
  /** A terminal's width, to which messages are wrapped so that they keep clear of the stems. */
  columns?: number | undefined;
}

export const styleFor = (stream: NodeJS.WriteStream): TreeStyle => ({
  color: wantsColor(stream),
  columns: stream.isTTY ? stream.columns : undefined,
});

/** Breaks at spaces only, so that a long ID can still be copied. */
function wrap(text: string, width: number): string[] {
  if (width < 20) return [text];
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? [];
}

/** Draws branches and their children. Every text is made safe for a terminal. */
export function drawTree(branches: readonly Branch[], { color, columns = 0 }: TreeStyle): string {
  const paint = (format: Parameters<typeof styleText>[0], text: string) =>
    color && text ? styleText(format, text, { validateStream: false }) : text;
  const lines = branches.flatMap((branch) => [
    { row: branch, stem: '', under: '  ' },
    ...branch.children.map((row, index) =>
      index === branch.children.length - 1
        ? { row, stem: '  └─ ', under: '       ' }
        : { row, stem: '  ├─ ', under: '  │    ' },
    ),
  ]);
  const widths: number[] = [];
  const table = lines.map((line) => {
    const texts = [line.row.label, ...line.row.cells].map(oneLine);
    const lengths = texts.map((text, column) => text.length + (column ? 0 : line.stem.length));
    lengths.forEach((length, column) => (widths[column] = Math.max(widths[column] ?? 0, length)));
    return { ...line, texts, lengths };
  });

  return table
    .map(({ row, stem, under, texts, lengths }) => {
      const { sign, color: hue } = symbols[row.tone];
      const cells = texts.map((text, column) => {
        const padding = ' '.repeat((widths[column] ?? 0) - (lengths[column] ?? 0));
        const formats = [stem ? 'reset' : 'bold', hue] as const;
        return paint(formats[column] ?? 'dim', text) + padding;
      });
      const head = `${paint('dim', stem)}${paint(hue, sign)} ${cells.join('  ')}`.trimEnd();
      const message = row.message ? wrap(oneLine(row.message), columns - under.length) : [];
      return [head, ...message.map((line) => paint('dim', under) + line), ''].join('\n');
    })
    .join('');
}
