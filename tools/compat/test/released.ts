import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

export const clouds = ['aws', 'azure', 'openstack'];
export const releasedText = (name) =>
  readFileSync(new URL(`../released/${name}`, import.meta.url), 'utf8');
export const released = (name) => parse(releasedText(`${name}.yaml`));
