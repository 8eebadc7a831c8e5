/** All that the page says in words. */

import { find } from '../shell/elements.ts';
import type { Traffic } from './connection.ts';
import { SIDES, type Situation } from './situation.ts';

/** What lies over the court while no ball is in play. `offer` is the id of one of its parts. */
interface Card {
  readonly title: string;
  readonly text?: string | undefined;
  readonly offer?: 'invite' | 'rematch' | 'rejoin' | 'start';
  /** Whether it leaves the ball in sight. */
  readonly isClear?: boolean;
}

export function showCard(card: Card | undefined): void {
  const box = find('#card');
  box.hidden = !card;
  box.classList.toggle('clear', card?.isClear === true);
  // A live region reads out whatever is written to it, even if that is what it had.
  for (const [part, text = ''] of Object.entries({ h2: card?.title, p: card?.text })) {
    if (find(`#card ${part}`).textContent !== text) find(`#card ${part}`).textContent = text;
  }
  for (const offer of box.querySelectorAll<HTMLElement>('[id]')) {
    const appears = offer.hidden && offer.id === card?.offer;
    offer.hidden = offer.id !== card?.offer;
    const isKeyboardFree = document.activeElement?.matches('body, canvas');
    if (appears && isKeyboardFree && offer.matches('button')) offer.focus({ preventScroll: true });
  }
}

function cardOf(situation: Situation): Card | undefined {
  const { side, seats, score, winner, seatKeptFor, countdown, forfeit } = situation;
  const quitText = forfeit && `The ${forfeit.by} player quit at ${forfeit.left}–${forfeit.right}.`;
  if (SIDES.some((one) => seats[one] === 'free')) {
    const invitation = 'The next tab takes the other seat. A hidden tab plays by itself.';
    return side
      ? { title: 'Waiting for an opponent', text: quitText ?? invitation, offer: 'invite' }
      : { title: 'A seat is free', text: quitText ?? 'The match starts when both are taken.' };
  }
  const away = SIDES.find((one) => seats[one] === 'away');
  if (away) {
    const text = `The match waits, and the seat is kept for ${seatKeptFor} s more.`;
    return { title: `The ${away} player has dropped out`, text };
  }
  if (winner && !side) return { title: `The ${winner} player wins` };
  if (winner) return { title: side === winner ? 'You win' : 'You lose', offer: 'rematch' };
  if (countdown === 0) return undefined;
  const what = quitText ? 'New match' : score.left + score.right > 0 ? 'Play goes on' : 'Play';
  return { title: `${what} in ${countdown}`, text: quitText, isClear: true };
}

function roleOf({ side, place }: Situation): string {
  if (side) return `You play on the ${side}.`;
  if (place === 0) return 'You are watching.';
  return `You are watching, and ${place === 1 ? 'next' : `number ${place}`} in line for a seat.`;
}

/** Leaves the card alone if there is no situation. */
export function showSituation(situation: Situation | undefined): void {
  const wantsSeat = situation && (situation.side !== undefined || situation.place > 0);
  find('#leave').hidden = !wantsSeat;
  find('#queue').hidden = wantsSeat !== false;
  find('#role').textContent = situation ? roleOf(situation) : '';
  find('.hint').hidden = !situation?.side;
  if (!situation) return;

  showCard(cardOf(situation));
  find('#leave').textContent = situation.side ? 'Give up my seat' : 'Leave the line';
  find('#watchers').textContent = String(situation.watchers);
  for (const side of SIDES) {
    const names = {
      free: 'Free seat',
      away: 'Away',
      taken: situation.side ? 'Opponent' : 'Player',
    };
    const mine = side === situation.side;
    find(`#${side} b`).textContent = String(situation.score[side]);
    find(`#${side} span`).textContent = mine ? 'You' : names[situation.seats[side]];
    find(`#${side}`).classList.toggle('mine', mine);
  }
}

/** Shows the rates since the last call, once a second. */
export function meterTraffic(traffic: Readonly<Traffic>): void {
  let last = { ...traffic, time: performance.now() };
  setInterval(() => {
    const now = { ...traffic, time: performance.now() };
    for (const count of ['received', 'sent', 'messages'] as const) {
      const rate = ((now[count] - last[count]) * 1000) / (now.time - last.time);
      find(`#${count}`).textContent = Math.round(rate).toLocaleString('en');
    }
    last = now;
  }, 1000);
}
