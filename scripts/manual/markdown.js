// How the manual's code blocks and tables become HTML.

/** @param {import('markdown-it').default} parser */
export function adaptMarkdown({ renderer: { rules }, utils: { escapeHtml } }) {
  // docs/writing-docs.md has the words after a fence's language. web-demo/manual colours the code.
  rules.fence = (tokens, index) => {
    const { info, content } = tokens[index];
    const language = escapeHtml(info.split(' ')[0]);
    const file = /\b(?:file|from)=(\S+)/.exec(info)?.[1];
    const caption = file ? `<figcaption>${escapeHtml(file)}</figcaption>` : '';
    const code = `<code>${escapeHtml(content)}</code>`;
    return `<figure class="listing">${caption}<pre tabindex="0" data-language="${language}">${code}</pre></figure>\n`;
  };
  rules.table_open = () => '<div class="table" tabindex="0"><table>\n';
  rules.table_close = () => '</table></div>\n';
}
