// Takes what the page shows out of it: to the clipboard, as Markdown, or as a file.

import {el, set} from './dom.js';

const NOTE_MILLIS = 2500;
const TOP_FRAMES = 4;
const OWN_FRAMES = 8;
const FILE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
const BLOCKS = {H2: '### ', H4: '#### ', P: '', SUMMARY: '', LI: '- ', TR: '- '};

/** A word in which no dialect of Markdown finds markup, an address or somebody to notify. */
const PLAIN_WORD = /^(?!.*(:\/\/|www\.))[\p{L}\p{N}.,;:'"“”’()%/{}?!=+→·…-]*$/iu;
/** What makes a list, a heading or a rule at the start of a line. */
const LINE_MARK = /^([-+=]+|\d+[.)])$/;

/** A page on plain HTTP has no `navigator.clipboard`, but may copy what is selected. */
function copySelection(text) {
  const focused = document.activeElement;
  const area = document.body.appendChild(set(el('textarea.offstage'), {value: text, readOnly: true}));
  area.select();
  const isCopied = document.execCommand('copy');
  area.remove();
  focused?.focus({preventScroll: true});
  return isCopied;
}

/** Says on the control whether that worked. */
export async function copy(text, control) {
  const isCopied = await navigator.clipboard?.writeText(text).then(() => true, () => false) || copySelection(text);
  control.dataset.note = isCopied ? 'copied' : 'the browser refused';
  // The timer of an earlier click would take this note away at once.
  clearTimeout(control.noteTimer);
  control.noteTimer = setTimeout(() => delete control.dataset.note, NOTE_MILLIS);
}

/** More backticks than any run of them in the text, which therefore cannot end them. */
const fence = (text, least) => '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(run => run.length + 1)));

/** Any other word is set as code. Unlike a backslash, that also works in chats, and against links and mentions. */
function quoted(word, index) {
  if (PLAIN_WORD.test(word) && !(index === 0 && LINE_MARK.test(word))) return word;
  const marks = fence(word, 1);
  return marks.length > 1 ? `${marks} ${word} ${marks}` : marks + word + marks;
}

const textOf = node => node.matches('tr, .history li')
  ? [...node.children].map(part => part.textContent).filter(Boolean).join(' · ') : node.textContent;

/** The top of a stack, the frames that begin as its `frame` does, as with "com.acme.", and the call that `frame` makes. */
function shortStack({textContent, frame}) {
  const lines = textContent.split('\n');
  const home = frame.match(/^([^.(]+\.){0,2}/)[0];
  const own = [...lines.keys()].filter(at => at >= lines.indexOf(frame) && lines[at].startsWith(home)).slice(0, OWN_FRAMES);
  const isKept = at => at < TOP_FRAMES || own.includes(at) || at + 1 === own[0];
  return lines.flatMap((line, at) => isKept(at) ? line : isKept(at - 1) ? '…' : []);
}

/** The headings, paragraphs, lists, rows and stacks in an element. */
export function markdownOf(element) {
  if (element.tagName === 'PRE') {
    const marks = fence(element.textContent, 3);
    return [marks, ...shortStack(element), marks].join('\n');
  }
  if (element.tagName in BLOCKS) return BLOCKS[element.tagName] + textOf(element).trim().split(/\s+/).map(quoted).join(' ');
  return [...element.children].map(markdownOf).filter(Boolean).join(element.matches('ul, ol, tbody') ? '\n' : '\n\n');
}

/** Saves elements as a page of their own, with the console's styles, and with pictures in the place of the charts. */
export function saveFile(name, title, content) {
  // The first stack is the one that the diagnosis is about.
  content.querySelectorAll('details:not(.stack + .stack)').forEach(details => details.open = true);
  content.querySelectorAll('a[href^="#"]').forEach(link => link.replaceWith(link.textContent));
  for (const figure of content.querySelectorAll('figure')) {
    const src = figure.querySelector('canvas').toDataURL();
    figure.querySelector('.u-wrap').replaceWith(set(el('img'), {src, alt: `Chart: ${figure.firstChild.textContent}`}));
  }
  const styles = [...document.querySelectorAll('link[rel=stylesheet]')].flatMap(link => [...link.sheet.cssRules]);
  const page = set(el('html',
    el('head',
      set(el('meta'), {httpEquiv: 'Content-Type', content: 'text/html; charset=utf-8'}),
      set(el('meta'), {httpEquiv: 'Content-Security-Policy', content: FILE_POLICY}),
      set(el('meta'), {name: 'viewport', content: 'width=device-width, initial-scale=1'}),
      el('title', title),
      el('style', styles.map(rule => rule.cssText).join('\n'))),
    el('body.paper', content)), {lang: 'en'});
  const href = URL.createObjectURL(new Blob([`<!DOCTYPE html>\n${page.outerHTML}\n`], {type: 'text/html'}));
  set(el('a'), {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 6e4);
}
