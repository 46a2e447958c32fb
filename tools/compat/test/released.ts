import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

export const clouds = ['aws', 'azure', 'openstack'];
export const released = (name) =>
  parse(readFileSync(new URL(`../released/${name}.yaml`, import.meta.url), 'utf8'));
