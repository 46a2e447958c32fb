// `npm run docs`
import { writeFile } from 'node:fs/promises';
import { referencePages } from './reference.ts';

for (const { filepath, text } of referencePages) await writeFile(filepath, await text());
