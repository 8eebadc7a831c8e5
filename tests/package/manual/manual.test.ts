import { describe, expect, test } from 'vitest';
import { checkPage } from './check-page.ts';
import { brokenLinks, targetsOf } from './links.ts';
import { parsePage, readPages } from './page.ts';

const pages = readPages();

describe.each(pages.map((page) => [page.path, page] as const))('%s', (_, page) => {
  test('has no broken link', () => {
    expect(brokenLinks(page, pages)).toEqual([]);
  });

  test('has only blocks that work', ({ signal }) => checkPage(page, signal));
});

test('the README links to every page', () => {
  const [readme, ...docs] = pages;
  const linked = targetsOf(readme).map(({ path }) => path);
  expect(docs.map(({ path }) => path).filter((path) => !linked.includes(path))).toEqual([]);
});

describe('the runner', () => {
  const fence = (info: string, code: string) => `\`\`\`${info}\n${code}\n\`\`\`\n`;
  const hidden = (text: string) => `<!--\n${text}-->\n`;

  test.for([
    ['a wrong result', fence('ts', '[1 + 1]; // [3]'), 'the result on line 2'],
    ['a wrong logged result', fence('js', 'console.log(NaN); // null'), 'the result on line 2'],
    ['a result that is not reached', fence('ts', '() => {\n1; // 1\n};'), 'never reached'],
    ['a result on a declaration', fence('ts', 'const a = 1; // 2'), 'line 2 shows a result'],
    ['an error that is not thrown', fence('ts', 'Date(); // throws disposed'), 'no error'],
    ['a type error', fence('ts', 'const a = 1;') + fence('ts', 'a.b;'), "line 5: Property 'b'"],
    ['a file that borrows', fence('ts', 'const a = 1;') + fence('ts file=b.ts', 'a;'), "name 'a'"],
    ['a hidden block that throws', hidden(fence('ts', 'throw Error("oh");')), 'Error: oh'],
    ['an error in a page', fence('ts browser', 'console.error(document.title + "oh");'), 'oh'],
    ['other output', fence('text output', 'oh'), 'the output at made-up.md:1'],
    ['an unknown language', fence('python', 'pass'), 'nothing checks a block of "python"'],
    ['no language', fence('', 'a'), 'nothing checks a block of ""'],
    ['an unknown word', fence('ts skip', ''), '"skip" means nothing'],
    ['C++ from nowhere', fence('cpp', 'int a;'), 'nothing checks a block of "cpp"'],
    ['a wrong excerpt', fence('ts from=scenes/pong.ts', 'oh;'), 'does not have these lines'],
    ['an unknown script', fence('sh', 'npm run oh'), 'not a known command'],
    ['an unknown step', fence('sh', 'A=1 node scripts/run.js oh'), 'not a known command'],
    ['a missing file', fence('sh', 'node examples/oh.js'), 'there is no examples/oh.js'],
  ])('refuses %s', async ([, text, message], { signal }) => {
    const check = async () => checkPage(parsePage('made-up.md', text), signal);
    await expect(check()).rejects.toThrow(message);
  });

  test('finds links to missing files and headings', () => {
    const page = parsePage('a.md', '# The `x`\n[1](#the-x) [2](#y) [3](LICENSE) ![4](b.png)');
    expect(brokenLinks(page, [page])).toEqual(['a.md: #y', 'a.md: b.png']);
  });
});
