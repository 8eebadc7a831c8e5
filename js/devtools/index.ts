/// <reference lib="esnext.disposable" preserve="true" />

import { describe } from '../define/describe.ts';
import { isPlainObject } from '../define/names.ts';
import { PreceptError } from '../errors.ts';
import { badArgument } from '../world/arguments.ts';
import type { Explanation } from '../world/explain.ts';
import { INTERNALS, type Internals } from '../world/internals.ts';
import { DISPOSE } from '../world/disposal.ts';
import type { World } from '../world/world.ts';
import { LiveWorld } from './live-world.ts';
import { mount } from './mount.ts';
import { checkExplanation } from './saved.ts';

/** The options of `inspect`. Any other is refused. */
export interface InspectorOptions {
  /**
   * Why this world cannot be paused, such as `'The server runs the match.'`. The inspector shows the
   * text and disables Pause and Step, and setting `paused` to `true` throws.
   */
  readonly cannotPause?: string | undefined;
}

/** An inspector that `inspect` has opened. */
export interface Inspector {
  /**
   * Whether the world is paused: its `tick` then does nothing, and its `events` are empty. It is
   * always `false` without a world, and once the inspector has closed.
   */
  paused: boolean;
  /** Resolves once it has closed, by `close` or by its own button. */
  readonly closed: Promise<void>;
  /** Takes it off the page and ends its pause. Closing it again does nothing. */
  close(): void;
  /** The same as `close`, for `using`. */
  [Symbol.dispose](): void;
}

function inspectorSettings(options: unknown): InspectorOptions {
  if (!isPlainObject(options)) throw badArgument('inspect', 'options third, or nothing', options);
  const { cannotPause, ...rest } = options as Record<string, unknown>;
  const unknown = Object.keys(rest).at(0);
  if (unknown !== undefined) {
    const message = `inspect() has no option ${describe(unknown)}; it has "cannotPause"`;
    throw new PreceptError('invalid-argument', message);
  }
  if (cannotPause === undefined || (typeof cannotPause === 'string' && cannotPause !== '')) {
    return { cannotPause };
  }
  throw badArgument('inspect', 'a reason in words as `cannotPause`', cannotPause);
}

/**
 * Opens the inspector on a world, on a saved `explain()` result, or with neither on a file that the
 * user picks. It docks to the edge of the window, or else fills `element`, after its children.
 *
 * Looking at a world does not change it. The inspector follows `setRules`, `load` and `restore`,
 * and after `dispose` still shows the rules.
 *
 * @throws PreceptError for any other argument, for a disposed world, or where there is no page.
 */
export function inspect(
  source?: World | Explanation,
  element?: Element,
  options: InspectorOptions = {},
): Inspector {
  const internals = (source as { [INTERNALS]?: Internals } | null | undefined)?.[INTERNALS];
  if (!internals && source !== undefined && !isPlainObject(source)) {
    const wanted = 'a world that this copy of precept-ecr made, or an explain() result';
    throw badArgument('inspect', wanted, source);
  }
  const saved = internals ? undefined : source && checkExplanation(source, "inspect()'s argument");
  const { cannotPause } = inspectorSettings(options);
  if (typeof document === 'undefined') {
    throw new PreceptError(
      'invalid-argument',
      'inspect() needs a page; here, save JSON.stringify(world.explain()) and open that in one',
    );
  }
  // Not by `instanceof`, since it may be in another window.
  if (element !== undefined && (element as Element | null)?.nodeType !== Node.ELEMENT_NODE) {
    throw badArgument('inspect', 'an element second, or nothing', element);
  }

  let live = internals && new LiveWorld(source as World, internals);
  let resolveClosed: () => void;
  const closed = new Promise<void>((resolve) => (resolveClosed = resolve));
  const close = () => {
    panel.remove();
    live?.close();
    live = undefined;
    resolveClosed();
  };
  const panel = mount({ live, saved, close, cannotPause }, element);
  return {
    get paused() {
      return live?.pause.paused ?? false;
    },
    set paused(paused) {
      if (paused && cannotPause !== undefined) {
        throw new PreceptError('invalid-argument', `this world cannot be paused: ${cannotPause}`);
      }
      if (live) live.pause.paused = Boolean(paused);
      panel.refreshSoon();
    },
    closed,
    close,
    [DISPOSE]: close,
  };
}
