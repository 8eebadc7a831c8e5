/** One component of an entity, or one resource, with an editor for each field. */

import { h, type ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { describe } from '../../define/describe.ts';
import {
  isBuffer,
  isContainer,
  TIME_PLAN,
  type ContainerPlan,
  type DataPlan,
  type FieldPlan,
  type PropertyPlan,
} from '../../define/plan.ts';
import { typeName } from '../../define/versions.ts';
import { fromText, summarise, toText } from '../field-text.ts';
import type { LiveWorld } from '../live-world.ts';
import { iconButton, problemNote, some, useAttempt, valueOf } from './controls.ts';
import { Picture } from './picture.ts';

const MOST_ELEMENTS = 16;

const SCOPE_NOTES = new Map([
  ['shared', 'reset each tick'],
  ['managed', 'refilled each tick'],
  ['local', 'local'],
  ['presentation', 'presentation'],
]);

export interface EditProps {
  readonly live: LiveWorld;
  readonly refresh: () => void;
  /** Opens an entity in the Entities tab. */
  readonly show: (id: number) => void;
  /** Removes a component or a resource, with an offer to put it back. */
  readonly remove: (id: number, plan: DataPlan) => void;
}

interface FieldProps extends EditProps {
  readonly owner: DataPlan;
  readonly field: FieldPlan;
  readonly value: unknown;
  /** Returns the value as the field then holds it. */
  readonly store: (value: unknown) => unknown;
}

function Field(props: FieldProps): ComponentChildren {
  const { owner, field, value, store, refresh, show } = props;
  const [unfolded, setUnfolded] = useState(false);
  const { problem, attempt, forget } = useAttempt(refresh);
  // What the box holds while it is being edited, whatever the world does. An untouched draft is
  // never stored, since that would undo what the rules have done meanwhile.
  const [draft, setDraft] = useState<{ text: string; touched: boolean }>();
  const { kind, name } = field;
  const text = toText(field, value);
  const common = { 'aria-label': `${owner.name}.${name}`, 'aria-invalid': problem !== undefined };

  // What was last stored, and the value that was on show then, which is stale until the next refresh.
  const [edit, setEdit] = useState<{ text: string | undefined; props: FieldProps }>();
  const isOverwritten = edit !== undefined && edit.props !== props && edit.text !== text;

  const change = (given: () => unknown, keepsFocus = false) =>
    attempt(() => {
      const stored = toText(field, store(given()));
      setEdit({ text: stored, props });
      setDraft(keepsFocus && stored !== undefined ? { text: stored, touched: false } : undefined);
    });
  const commit = (keepsFocus: boolean) => {
    if (draft?.touched) change(() => fromText(field, draft.text), keepsFocus);
    else if (!keepsFocus) setDraft(undefined);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing) return;
    if (event.key === 'Enter' && !event.shiftKey) {
      event.preventDefault();
      commit(true);
    } else if (event.key === 'Escape') {
      setDraft({ text: text ?? '', touched: false });
      setEdit(undefined);
      forget();
    }
  };

  let editor: ComponentChildren;
  if (kind === 'bool') {
    const onChange = () => change(() => !value);
    editor = h('input', { ...common, type: 'checkbox', checked: value as boolean, onChange });
  } else if (kind === 'oneOf') {
    const onChange = (event: Event) => change(() => valueOf(event));
    const options = field.options.map((option) => h('option', { value: option }, option));
    editor = h('select', { ...common, value: text, onChange }, options);
  } else if (text === undefined && isContainer(field)) {
    editor = h('span', { class: 'name quiet' }, summarise(field, value as unknown[]));
  } else if (text === undefined) {
    const onClick = () => console.log(value);
    editor = [
      h('span', { class: 'name quiet' }, describe(value)),
      h('button', { class: 'plain', onClick }, 'Log to the console'),
    ];
  } else {
    // An <input> would drop a string's line breaks.
    editor = h((kind === 'string' || kind === 'object' ? 'textarea' : 'input') as 'textarea', {
      ...common,
      value: draft?.text ?? text,
      readOnly: owner === TIME_PLAN,
      spellcheck: false,
      autocapitalize: 'off',
      onFocus: () => setDraft(draft ?? { text, touched: false }),
      onInput: (event: Event) => setDraft({ text: valueOf(event), touched: true }),
      onBlur: () => commit(false),
      onKeyDown,
    });
  }
  const canFollow = kind === 'entity' && value !== null;
  const canUnfold = isContainer(field) && (value as unknown[]).length > 0;
  const row = h(
    'div',
    { class: 'field' },
    h('span', { class: 'name', title: name }, name),
    h(
      'div',
      { class: 'editor' },
      editor,
      canFollow &&
        iconButton('follow', `Go to entity ${String(text)}`, () => show(value as number)),
      canUnfold &&
        iconButton(
          unfolded ? 'fold' : 'unfold',
          `${unfolded ? 'Hide' : 'Show'} the elements of ${common['aria-label']}`,
          () => setUnfolded(!unfolded),
        ),
    ),
    h('code', { title: typeName(field) }, kind === 'number' ? field.storage : kind),
    problemNote(problem),
    isOverwritten &&
      problem === undefined &&
      h(
        'p',
        { class: 'note', role: 'status' },
        `You stored ${String(edit.text)}. A rule or the game's own code has changed it since.`,
      ),
  );
  return [row, canUnfold && unfolded && h(Elements, { ...props, field })];
}

/** A window on a list or a buffer of any length, with an editor for each element in it. */
function Elements({ field, value, store, ...rest }: FieldProps & { field: ContainerPlan }) {
  const [start, setStart] = useState('0');
  const elements = value as readonly unknown[];
  const last = elements.length - 1;
  const first = Math.max(0, Math.min(Math.trunc(Number(start)) || 0, last));
  const editors = Array.from({ length: Math.min(MOST_ELEMENTS, last + 1 - first) }, (_, at) => {
    const index = first + at;
    return h(Field, {
      ...rest,
      key: index,
      field: { ...field.element, name: `${field.name}[${String(index)}]` },
      value: elements[index],
      store: (given) => (store({ [index]: given }) as unknown[])[index],
    });
  });
  const box = h('input', {
    type: 'number',
    min: 0,
    max: last,
    'aria-label': `First index of ${rest.owner.name}.${field.name}`,
    value: start,
    onInput: (event: Event) => setStart(valueOf(event)),
  });
  const chooser = h(
    'div',
    { class: 'field' },
    h('span', { class: 'quiet' }, 'from index'),
    h('div', { class: 'editor' }, box),
  );
  const picture =
    isBuffer(field) &&
    h(Picture, {
      name: `${rest.owner.name}.${field.name}`,
      elements: value as ArrayLike<number>,
      pick: (index) => setStart(String(index)),
    });
  return h(
    'div',
    { class: 'elements' },
    picture,
    elements.length > MOST_ELEMENTS && chooser,
    editors,
  );
}

/** `id` is `NO_ENTITY` for a resource, which may be absent. */
export function ValueCard({ id, plan, ...edit }: EditProps & { id: number; plan: DataPlan }) {
  const { live, refresh } = edit;
  const { problem, attempt } = useAttempt(refresh);
  const values = live.get(id, plan);

  const property = ({ name, first, length }: PropertyPlan) => {
    const value = values?.[name];
    const editor = (at: number, shown: unknown, store: FieldProps['store']) =>
      h(Field, { ...edit, owner: plan, field: plan.fields[at], value: shown, store });
    const store = (update: unknown) => {
      // A list is stored whole, so one element goes into the list as it is by now.
      const isPart = plan.fields[first].kind === 'list' && !Array.isArray(update);
      const whole = isPart ? Object.assign(live.get(id, plan)?.[name] ?? [], update) : update;
      live.set(id, plan, { [name]: whole });
      return live.get(id, plan)?.[name];
    };
    if (length === undefined) return editor(first, value, store);
    return some([...(value as unknown[]).entries()], MOST_ELEMENTS, ([index, element]) =>
      editor(first + index, element, (given) => (store({ [index]: given }) as unknown[])[index]),
    );
  };

  const { scope } = plan.purpose;
  const aside = plan === TIME_PLAN ? 'read only' : SCOPE_NOTES.get(scope);
  const add = () => attempt(() => live.set(id, plan, {}));
  const remove = () => attempt(() => edit.remove(id, plan));
  const canRemove = plan !== TIME_PLAN && scope !== 'local';
  return h(
    'section',
    { class: 'value', 'aria-label': plan.name },
    h(
      'header',
      null,
      h('h4', { class: 'name' }, plan.name),
      h('span', { class: 'quiet' }, values ? aside : 'absent'),
      values
        ? canRemove && iconButton('close', `Remove ${plan.name}`, remove)
        : h('button', { class: 'plain', 'aria-label': `Add ${plan.name}`, onClick: add }, 'Add'),
    ),
    problemNote(problem),
    values && plan.properties.map(property),
  );
}
