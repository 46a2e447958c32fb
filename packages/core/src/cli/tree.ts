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
export function wrap(text: string, width: number): string[] {
  if (width < 20) return [text];
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, 'g')) ?? [];
}

interface Line {
  row: Row;
  stem: string;
  /** The stem of the further lines of this row. */
  under: string;
  texts: string[];
}

function linesOf(branch: Branch): Line[] {
  const line = (row: Row, stem: string, under: string) => {
    return { row, stem, under, texts: [row.label, ...row.cells].map(oneLine) };
  };
  return [
    line(branch, '', '  '),
    ...branch.children.map((row, index) =>
      index === branch.children.length - 1
        ? line(row, '  └─ ', '       ')
        : line(row, '  ├─ ', '  │    '),
    ),
  ];
}

const lengthsOf = ({ texts, stem }: Line) =>
  texts.map((text, column) => text.length + (column ? 0 : stem.length));

function widthsOf(lines: readonly Line[]): number[] {
  const widths: number[] = [];
  for (const line of lines) {
    lengthsOf(line).forEach(
      (length, column) => (widths[column] = Math.max(widths[column] ?? 0, length)),
    );
  }
  return widths;
}

/** Draws branches and their children. Every text is made safe for a terminal. */
export function drawTree(branches: readonly Branch[], { color, columns = 0 }: TreeStyle): string {
  const paint = (format: Parameters<typeof styleText>[0], text: string) =>
    color && text ? styleText(format, text, { validateStream: false }) : text;
  const fits = (widths: readonly number[]) =>
    !columns || widths.reduce((sum, width) => sum + width + 2, 0) <= columns;

  function draw(line: Line, aligned: readonly number[]): string {
    const { row, stem, under, texts } = line;
    const { sign, color: hue } = symbols[row.tone];
    const lengths = lengthsOf(line);
    const widths = fits(aligned) ? aligned : lengths;
    const cells = texts.map((text, column) => {
      const padding = ' '.repeat((widths[column] ?? 0) - (lengths[column] ?? 0));
      const formats = [stem ? 'reset' : 'bold', hue] as const;
      return paint(formats[column] ?? 'dim', text) + padding;
    });
    const room = columns - under.length;
    const [first = '', ...more] = fits(widths) ? [cells.join('  ')] : wrap(texts.join('  '), room);
    const head = `${paint('dim', stem)}${paint(hue, sign)} ${first}`;
    const below = [...more, ...(row.message ? wrap(oneLine(row.message), room) : [])];
    return [head, ...below.map((text) => paint('dim', under) + text)]
      .map((text) => `${text.trimEnd()}\n`)
      .join('');
  }

  // Columns line up across the tree if that fits the width, else within each branch.
  const groups = branches.map(linesOf);
  const overall = widthsOf(groups.flat());
  return groups
    .flatMap((lines) => {
      const widths = fits(overall) ? overall : widthsOf(lines);
      return lines.map((line) => draw(line, widths));
    })
    .join('');
}
