import type { Precision, RunMode, World } from 'precept-ecr';
import { element, find } from '../shell/elements.ts';
import { offerInspector } from '../shell/inspector.ts';
import { show } from '../shell/readouts.ts';
import type { Player, Scene } from './player.ts';

export interface Engine {
  readonly run: RunMode;
  readonly precision: Precision;
  readonly threads: number | 'auto';
}

function radios(legend: string, name: string, labels: string[], chosen: string): HTMLElement {
  const choices = labels.map((label) => {
    const input = { type: 'radio', name, value: label.toLowerCase(), checked: label === chosen };
    return element('label', {}, element('input', input), label);
  });
  return element(
    'fieldset',
    { className: 'switch', name },
    element('legend', {}, legend),
    element('div', {}, ...choices),
  );
}

function chosenEngine(form: HTMLFormElement): Engine {
  const data = new FormData(form);
  const threads = data.get('threads');
  return {
    run: data.get('run') === 'js' ? 'js' : 'wasm',
    precision: data.get('precision') === 'fast' ? 'fast' : 'exact',
    threads: threads === 'auto' ? threads : Number(threads),
  };
}

/**
 * Gives a count of entities, cut to what an engine can tick without freezing the page, and says
 * when it cuts.
 */
export function limitForJs({ run }: Engine, most: number, wanted: number): number {
  const isCut = run === 'js' && wanted > most;
  const notice = `As JavaScript it runs ${most.toLocaleString('en')} at most, or the page would freeze.`;
  show('#limit', isCut ? notice : '');
  return isCut ? most : wanted;
}

/** Says what is running, which may be less than was asked for. */
function showEngine(engine: Engine, { info }: World): void {
  const threads = `${info.threads} ${info.threads === 1 ? 'thread' : 'threads'}`;
  find('#engine').textContent =
    engine.run === 'js'
      ? 'JavaScript: always exact, on the main thread'
      : `SIMD WebAssembly, ${engine.precision}, on ${threads}`;
  find('#reason').textContent = info.reason ? `Threads are unavailable: ${info.reason}` : '';
}

/**
 * Fills `#switches` with the engine's settings, and plays a scene made with them. The settings
 * belong to a world, so each change starts a new one.
 */
export function playWithSwitches(
  player: Player,
  create: (engine: Engine) => Promise<Scene & { readonly world: World }>,
): void {
  const form = find<HTMLFormElement>('#switches');
  form.append(
    radios('Rules run as', 'run', ['JS', 'WASM'], 'WASM'),
    radios('Precision', 'precision', ['Exact', 'Fast'], 'Exact'),
    radios('Threads', 'threads', ['1', '2', '4', 'Auto'], 'Auto'),
  );
  const inspect = offerInspector();
  let world: World | undefined;
  let latestStart = 0;

  async function start(): Promise<void> {
    const thisStart = ++latestStart;
    player.play();
    inspect();
    world?.dispose();
    const engine = chosenEngine(form);
    const scene = await create(engine);
    if (thisStart !== latestStart) return scene.world.dispose();
    world = scene.world;
    player.play(scene);
    inspect(world);
    showEngine(engine, world);
  }

  const restart = () => void start().catch(player.fail);
  form.oninput = restart;
  player.remedy = { label: 'Restart', run: restart };
  restart();
}
