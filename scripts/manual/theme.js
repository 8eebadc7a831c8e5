// The manual's addresses, and the frame around each page: the site's masthead, search and navigation.
import { posix } from 'node:path';
import { DefaultTheme, DefaultThemeRenderContext, JSX, KindRouter, PageKind } from 'typedoc';
import { navigation } from '../../web-demo/shell/frame.js';
import { GIVEN } from './reference.js';

/** @import { PageEvent, ProjectReflection, Reflection, RenderTemplate } from 'typedoc' */
/** @import { Group } from './documents.js' */

const h = JSX.createElement;

/** Pages that a search lists after the others: most types, and those that are not about TypeScript. */
const SELDOM_SOUGHT =
  /^(api\/(types|classes|interfaces)\/(?!.*\.(World|LiveQuery)\.)|cpp-rules|architecture|benchmarks|building)/;

/** `docs/rules.md` is at `rules.html`, and the reference at `api.html` and below `api/`. */
export class ManualRouter extends KindRouter {
  /**
   * @override
   * @param {Reflection} target
   */
  getIdealBaseName(target) {
    if (target.isDocument()) return String(target.frontmatter.address);
    return `api/${super.getIdealBaseName(target)}`;
  }

  /**
   * @override
   * @param {string} name
   */
  getFileName(name) {
    return super.getFileName(name === 'modules' ? 'api' : name);
  }

  /**
   * A type parameter is stated in its signature alone, so nothing links to it.
   * @override
   * @param {Reflection} target
   * @param {Reflection} page
   */
  buildAnchors(target, page) {
    if (!target.isTypeParameter()) super.buildAnchors(target, page);
  }
}

/** TypeDoc's parts of a page, without its icons. */
class Context extends DefaultThemeRenderContext {
  /** @override */
  get icons() {
    return new Proxy(super.icons, { get: () => () => h(JSX.Fragment, null) });
  }

  /**
   * What a call does and its example, before its types. TypeDoc would also list its parameters and
   * its result, which say no more than the signature does.
   * @override
   * @type {DefaultThemeRenderContext['memberSignatures']}
   */
  memberSignatures = ({ signatures = [] }) =>
    h(
      JSX.Fragment,
      null,
      signatures.map((signature) => [
        this.commentSummary(signature),
        this.commentTags(signature),
        h(
          'div',
          { class: 'tsd-signature', id: this.getAnchor(signature) },
          this.memberSignatureTitle(signature),
        ),
        signature.parameters?.map((parameter) => [
          parameter.comment
            ? [h('h4', null, parameter.name), this.commentSummary(parameter)]
            : null,
          this.typeDetailsIfUseful(parameter, parameter.type),
        ]),
        this.typeDetailsIfUseful(signature, signature.type),
      ]),
    );

  /**
   * A link to a page, marked if this page is that one or lies within it.
   * @param {Reflection} target
   */
  link(target) {
    const current = [this.model, this.model.parent].includes(target) ? 'page' : undefined;
    return h('a', { href: this.urlTo(target) || '#', 'aria-current': current }, target.name);
  }
}

/**
 * @param {string} title
 * @param {JSX.Element[]} links
 */
const linkList = (title, links) => [
  h('h2', null, title),
  h('ul', null, ...links.map((link) => h('li', null, link))),
];

/**
 * @param {Context} context
 * @param {Group[]} groups
 */
function contents(context, groups) {
  const { project, url } = context.page;
  /** @type {(path: string, text: string) => JSX.Element} */
  const link = (path, text) =>
    h(
      'a',
      { href: context.relativeURL(path), 'aria-current': url === path ? 'page' : undefined },
      text,
    );
  /** @param {Reflection[]} pages */
  const links = (pages) => pages.map((page) => context.link(page));
  return h(
    'nav',
    { id: 'contents', popover: 'auto', 'aria-label': 'Manual' },
    link('index.html', 'Overview'),
    groups.map(({ title, pages }) => linkList(title, links(pages))),
    linkList(project.name, [link('api.html', 'Every name'), ...links(project.children ?? [])]),
  );
}

/**
 * The page's headings or members, which are known once it has been rendered.
 * @param {PageEvent<Reflection>} page
 */
function outline({ pageSections }) {
  const links = pageSections
    .flatMap((section) => section.headings)
    .filter(({ level }) => level !== 1)
    .map(({ link, text, level }) => h('a', { href: link, 'data-level': level }, text));
  if (links.length < 2) return null;
  return h('nav', { class: 'outline', 'aria-label': 'This page' }, linkList('On this page', links));
}

/**
 * @param {Context} context
 * @param {Reflection[]} order
 */
function neighbours(context, order) {
  const index = order.indexOf(context.model);
  if (index < 0) return null;
  const links = Object.entries({ prev: order[index - 1], next: order[index + 1] }).map(
    ([rel, page]) => page && h('a', { rel, href: context.urlTo(page) }, page.name),
  );
  return h('nav', { class: 'neighbours', 'aria-label': 'Previous and next' }, links);
}

/**
 * Every export of every entry point, on one page.
 * @param {Context} context
 * @param {ProjectReflection} project
 */
function everyName(context, project) {
  return (project.children ?? []).map((module) => [
    h('h2', null, context.link(module)),
    module.groups?.map(({ title, children }) => [
      h('h3', null, title),
      h('ul', { class: 'names' }, ...children.map((child) => h('li', null, context.link(child)))),
    ]),
  ]);
}

/**
 * @param {Context} context
 * @param {RenderTemplate<PageEvent<Reflection>>} template
 */
function article(context, template) {
  const { page, model } = context;
  if (page.pageKind !== PageKind.Reflection) return template(page);
  const title = h('h1', null, model.name);
  if (model.isProject()) {
    const given = `Each example starts from these:\n\n~~~ts\n${GIVEN}\n~~~`;
    return [title, h(JSX.Raw, { html: context.markdown(given) }), everyName(context, model)];
  }
  const { parent } = model;
  const reference = h('a', { href: context.urlTo(page.project) }, page.project.name);
  const origin =
    parent?.isDeclaration() && h('p', { class: 'origin' }, reference, ' / ', context.link(parent));
  return [origin || null, title, template(page)];
}

/** @param {Context} context */
function head(context) {
  const { page, model } = context;
  /** @param {string} path */
  const url = (path) => context.relativeURL(path);
  return h(
    'head',
    null,
    h('meta', { charset: 'utf-8' }),
    h('meta', { name: 'viewport', content: 'width=device-width, initial-scale=1' }),
    h('title', null, `${page.pageKind === PageKind.Index ? 'Manual' : model.name} · Precept`),
    h('link', { rel: 'icon', href: url('assets/icon.svg') }),
    h('link', { rel: 'stylesheet', href: url('pagefind/pagefind-component-ui.css') }),
    h('link', { rel: 'stylesheet', href: url('assets/style.css') }),
    // As a classic script, it finds the index from its own address.
    h('script', { defer: true, src: url('pagefind/pagefind-component-ui.js') }),
    h('script', { type: 'module', src: url('assets/main.js') }),
  );
}

/** @param {Group[]} groups */
export const manualTheme = (groups) =>
  class extends DefaultTheme {
    /** @override */
    ContextClass = Context;

    /**
     * @override
     * @type {DefaultTheme['defaultLayoutTemplate']}
     */
    defaultLayoutTemplate = (page, template) => {
      const context = /** @type {Context} */ (this.getRenderContext(page));
      const folder = posix.dirname(`/manual/${page.url}`);
      const icon = context.relativeURL('assets/icon.svg');
      const masthead = navigation(folder).replace('/shell/icon.svg', icon);
      const searched = !/^(source\/|api\.html|api\/modules\/)/.test(page.url);
      const weight = SELDOM_SOUGHT.test(page.url) ? '0.1' : undefined;
      const order = groups.flatMap((group) => group.pages);
      const main = h(
        'main',
        { id: 'main' },
        h(
          'article',
          { 'data-pagefind-body': searched, 'data-pagefind-weight': weight },
          article(context, template),
        ),
        neighbours(context, order),
      );
      const body = h(
        'body',
        null,
        h('a', { class: 'skip button', href: '#main' }, 'Skip to the text'),
        h(JSX.Raw, { html: masthead }),
        h(
          'div',
          { class: 'manual' },
          h(
            'aside',
            null,
            h('button', { type: 'button', popovertarget: 'contents' }, 'Contents'),
            h('pagefind-modal-trigger', { placeholder: 'Search' }),
            contents(context, groups),
          ),
          main,
          outline(page),
        ),
        h('pagefind-modal', null),
      );
      return h('html', { lang: 'en', 'data-pf-theme': 'dark' }, head(context), body);
    };
  };
