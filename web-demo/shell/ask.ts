import { element } from './elements.ts';

/**
 * Asks before something of the visitor's is lost. Cancel has the focus, so that a key that was meant
 * for the game does no harm.
 * @param yes The label of the button that agrees.
 */
export function ask(question: string, yes: string): Promise<boolean> {
  const buttons = element(
    'form',
    { method: 'dialog', className: 'buttons' },
    element('button', { autofocus: true }, 'Cancel'),
    element('button', { className: 'primary', value: 'yes' }, yes),
  );
  const dialog = element('dialog', { ariaLabel: question }, element('p', {}, question), buttons);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    };
  });
}

/** Has the browser ask before the page is closed, reloaded or left, if `wouldLose` then says so. */
export function askBeforeLeaving(wouldLose: () => boolean): void {
  addEventListener('beforeunload', (event) => {
    if (wouldLose()) event.preventDefault();
  });
}
