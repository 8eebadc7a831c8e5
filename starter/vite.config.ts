import { precept } from 'precept-ecr/vite';
import { defineConfig } from 'vite';

export default defineConfig({
  // Relative, so that the build works under any path of a static host.
  base: './',
  plugins: [precept()],
});
