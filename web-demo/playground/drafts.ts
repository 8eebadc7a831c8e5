/** The visitor's edits, kept in this browser. Code comes from here or the editor, never a URL. */

const PREFIX = 'precept-playground:';
/** What could not be stored, in a browser that blocks its storage or has filled it. */
const written = new Map<string, string | undefined>();

function read(key: string): string | undefined {
  if (written.has(key)) return written.get(key);
  try {
    return localStorage.getItem(PREFIX + key) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Returns whether the value will outlive the page. */
function write(key: string, value: string | undefined): boolean {
  try {
    if (value === undefined) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, value);
    written.delete(key);
    return true;
  } catch {
    written.set(key, value);
    return false;
  }
}

const slot = (key: string) => ({
  read: () => read(key),
  write: (value?: string) => write(key, value),
});

export const chosenExample = slot('example');

/** What is kept for one example. */
export function draftOf(example: string) {
  const running = slot(`running:${example}`);
  return {
    /** The editor's text, if it is not the example's own. */
    text: slot(`text:${example}`),
    /** The last text that ran. */
    good: slot(`good:${example}`),
    /** Whether the page was once closed during an `attempt` at this text, which never returned. */
    froze: (source: string) => running.read() === source,
    attempt(source: string, run: () => void): void {
      const suspect = running.read();
      running.write(source);
      try {
        run();
      } finally {
        running.write(suspect === source ? undefined : suspect);
      }
    },
  };
}
