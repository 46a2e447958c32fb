// `npx tsx tools/compat/record.ts`: records the interface of a built checkout of a release.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Document, isCollection, visit } from 'yaml';
import { mainOf } from '../setup/apps.js';
import { readCommands } from './commands.ts';
import { readAlerts, readCrd, readValues } from './facts.ts';

/** One line for each flag and field. */
function saveYaml(name: string, record: object): void {
  const document = new Document(record, { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, { value }, ancestors) {
      const depth = ancestors.filter(isCollection).length;
      if (isCollection(value) && depth === 3) value.flow = true;
    },
  });
  const text = document.toString({ lineWidth: 0, singleQuote: true });
  writeFileSync(join(import.meta.dirname, 'released', name), text);
}

saveYaml('cli.yaml', { commands: await readCommands(mainOf('cli')) });
for (const cloud of ['aws', 'azure', 'openstack']) {
  saveYaml(`${cloud}.yaml`, {
    commands: await readCommands(mainOf(cloud)),
    chart: { alerts: readAlerts(cloud), values: readValues(cloud) },
    crd: await readCrd(cloud),
  });
}
