import type { WorldOptions } from 'precept-ecr';

/** How to run a scene: anything that `createWorld` takes, but for what the scene itself lists. */
export type SceneOptions = Omit<WorldOptions, 'rules' | 'components'>;

/** The step that the scenes are tuned for. */
export const DT = 1 / 60;
