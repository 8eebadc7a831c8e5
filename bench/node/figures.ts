import { ARENA } from '../arena/index.ts';
import { SESSION } from '../session.ts';

/** The targets that are no race, by the name that `--scene` takes for each group. */
export const FIGURES = { arena: ARENA, session: SESSION };

export type Group = keyof typeof FIGURES;
export const GROUPS = Object.keys(FIGURES) as Group[];

/** By group and measure. */
export type Measured = Partial<Record<Group, Record<string, number>>>;
