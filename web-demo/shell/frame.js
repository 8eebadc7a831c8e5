// What the pages share: the head, the navigation, the parts that a page names as
// `<!-- include: footer -->`, and the package's file name, `{{tarball}}`. They are written into the
// HTML as it is served or built, so a page has them before any script runs.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';

const manifest = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));

const SECTIONS = ['Particles', 'Boids', 'Colony', 'Shooter', 'Pong', 'Playground', 'Benchmark'];

const HEAD = `
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <meta name="theme-color" content="#05060c" />
    <link rel="icon" href="/shell/icon.svg" />
    <link rel="stylesheet" href="/shell/site.css" />`;

/** @param {string} folder The page's, from the site's root: `/` or `/boids`. */
export function navigation(folder) {
  const root = posix.relative(folder, '/') || '.';
  const links = SECTIONS.map((name) => {
    const path = `/${name.toLowerCase()}`;
    return `<a href="${root}${path}/"${path === folder ? ' aria-current="page"' : ''}>${name}</a>`;
  });
  return `
    <header class="masthead">
      <a class="brand" href="${root}/"><img src="/shell/icon.svg" alt="" />Precept</a>
      <nav aria-label="Demos">${links.join('')}</nav>
      <a class="manual-link" href="${root}/manual/">Manual</a>
    </header>
    <noscript><p class="notice">The demos need JavaScript.</p></noscript>`;
}

/** @param {string} name */
const part = (name) => readFileSync(new URL(`parts/${name}.html`, import.meta.url), 'utf8');

/** @returns {import('vite').Plugin} */
export const siteFrame = () => ({
  name: 'site-frame',
  transformIndexHtml: {
    order: 'pre',
    handler: (html, { path }) =>
      html
        .replace(/<!-- include: ([a-z]+) -->/g, (_, name) => part(name))
        .replaceAll('{{tarball}}', `${manifest.name}-${manifest.version}.tgz`)
        .replace('<head>', `$&${HEAD}`)
        .replace(/<body[^>]*>/, `$&${navigation(posix.dirname(path))}`),
  },
});
