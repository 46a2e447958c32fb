import { expect, test } from 'vitest';
import { readChartFile, readDoc } from './helm.ts';

test('each chart value that the page on migrating recommends is in the chart', () => {
  const schema = readChartFile('aws', 'values.schema.json');
  const exists = (path) => path.split('.').reduce((at, key) => at?.properties?.[key], schema);
  // A table's other columns hold the other program's names.
  const ours = readDoc('migrating.md').replace(/^\|.*\|(?=[^|\n]*\|$)/gm, '');
  const named = ours.match(
    /(?<=`)((\*|agent|coordinator|controller|image|notify|monitoring)\.[\w.]+|[a-z]+(Labels|Override))(?=`)/g,
  );
  const paths = named.flatMap((name) =>
    ['agent', 'coordinator'].map((component) => name.replace('*', component)),
  );
  expect(paths).toEqual(expect.arrayContaining(['agent.updateStrategy', 'commonLabels']));
  expect(paths.filter((path) => !exists(path))).toEqual([]);
});
