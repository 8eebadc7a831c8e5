declare module '@lastolivegames/becsy/lib/perf.js' {
  export * from '@lastolivegames/becsy';
}
