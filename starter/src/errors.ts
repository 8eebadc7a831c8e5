// Shows what goes wrong, such as a rule that does not compile.
function show(error: unknown) {
  document.querySelector('#error')!.textContent = String(error);
  // The game may have stopped, so the next edit starts it again.
  import.meta.hot?.on('vite:beforeUpdate', () => location.reload());
}

addEventListener('error', (event) => show(event.error ?? event.message));
addEventListener('unhandledrejection', (event) => show(event.reason));
