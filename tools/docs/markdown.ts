/** Text that stays text in a table's cell. */
export const cell = (text: string): string =>
  text
    .replace(/\s+/g, ' ')
    .trim()
    .replaceAll('|', '\\|')
    .replace(/`[^`]*`|[<*]/g, (found) => (found.startsWith('`') ? found : `\\${found}`));

export const code = (text: string): string => (text === '' ? '' : `\`${text}\``);

export function table(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]) => `| ${cells.join(' | ')} |`;
  return [
    line(heads),
    line(heads.map(() => '---')),
    ...rows.map((row) => line(row.map(cell))),
  ].join('\n');
}

export const cloudNames = { aws: 'AWS', azure: 'Azure', openstack: 'OpenStack' } as const;
export const clouds = Object.keys(cloudNames) as (keyof typeof cloudNames)[];

/** Rows that are the same on several clouds stand once. A last cell names the clouds, unless it is all. */
export function acrossClouds(rowsOf: Record<string, readonly (readonly string[])[]>): string[][] {
  const merged = new Map<string, { row: readonly string[]; names: string[] }>();
  for (const cloud of clouds) {
    for (const row of rowsOf[cloud] ?? []) {
      const entry = merged.get(row.join('\0')) ?? { row, names: [] };
      entry.names.push(cloudNames[cloud]);
      merged.set(row.join('\0'), entry);
    }
  }
  const order = [...new Set([...merged.values()].map(({ row }) => row[0]))];
  return [...merged.values()]
    .sort((a, b) => order.indexOf(a.row[0]) - order.indexOf(b.row[0]))
    .map(({ row, names }) => [...row, names.length === clouds.length ? '' : names.join(', ')]);
}

export const page = (...parts: string[]): string =>
  `<!-- Written by \`npm run docs\`, from the code. Do not edit. -->\n\n${parts.join('\n\n')}\n`;
