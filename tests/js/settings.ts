// Vite passes variables with the prefix VITE_ to tests. A browser gets them only where the source
// spells out `import.meta.env`.
const env = (import.meta as unknown as { env: Record<string, string | undefined> }).env;

/** A number that the environment may override, such as how many random cases a test tries. */
export const setting = (name: `VITE_${string}`, usual: number) => Number(env[name] ?? usual);
