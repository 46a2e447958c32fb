import type { ControlPlane, KubeObject, Program } from '@bellwether/testkit';

/**
 * The default export of each file in scenes/. Scenes play at the same time on one control plane, so
 * each keeps to its own namespace and nodes, and gives its controller `--namespace`.
 */
export interface Scene {
  title: string;
  /** It takes the real scheduler and controller manager, which only conda-forge supplies. */
  needsControllers?: boolean;
  play: (context: SceneContext) => Promise<void>;
}

export interface SceneContext {
  plane: ControlPlane;
  /** Narrates the next step. */
  say: (text: string) => void;
  /** Starts apps/<app>/dist/main.js. It is stopped when the demo ends. */
  start: (app: string, args: readonly string[], env?: NodeJS.ProcessEnv) => Program;
  /** Runs apps/<app>/dist/main.js to its end, as for `crds` or `check`. */
  run: (
    app: string,
    args: readonly string[],
    options?: { env?: NodeJS.ProcessEnv; input?: string },
  ) => Promise<{ code: number | null; stdout: string; stderr: string }>;
  /** Registers work for the end of the demo. The last registered runs first. */
  onCleanup: (cleanup: () => unknown) => void;
  /** Reads `path` from the API server until the predicate holds. A timeout fails the demo. */
  until: (
    description: string,
    path: string,
    predicate: (object: KubeObject) => boolean,
  ) => Promise<KubeObject>;
  /** Prints a check as `bellwether status` does. */
  showCheck: (check: KubeObject) => void;
  /** Prints a Node as `bellwether status` does. */
  showNode: (node: KubeObject) => void;
}
