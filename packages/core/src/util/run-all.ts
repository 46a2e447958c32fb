import type { Context } from './context.ts';
import { childController } from './timeout.ts';

/** Runs the tasks side by side. When one fails the others are stopped, and its error is thrown. */
export async function runAll(
  context: Context,
  tasks: readonly ((context: Context) => Promise<void>)[],
): Promise<void> {
  const group = childController(context.signal);
  const errors: unknown[] = [];
  await Promise.all(
    tasks.map((task) =>
      task({ ...context, signal: group.signal }).catch((error: unknown) => {
        errors.push(error);
        group.abort();
      }),
    ),
  );
  group.release();
  if (errors.length > 0) throw errors[0];
}
