// A text area with colours, line numbers and a marked line. What is typed only ever becomes text nodes.

const KEYWORDS = 'break|case|class|const|continue|do|else|for|function|if|let|new|of|return|switch|this|var|while';
const TOKEN = new RegExp(
  String.raw`(?<comment>//.*)|(?<keyword>\b(?:${KEYWORDS})\b)|(?<number>\b\d[\w.]*)|(?<call>[\w$]+(?=\())|[\w$]+|[^]`,
  'gu',
);

/** @param {string} line */
function coloured(line) {
  const row = document.createElement('div');
  for (const { 0: text, groups = {} } of line.matchAll(TOKEN)) {
    const className = Object.keys(groups).find((name) => groups[name]);
    row.append(className ? Object.assign(document.createElement('span'), { className, textContent: text }) : text);
  }
  row.normalize();
  return row;
}

export class Editor {
  /**
   * @param {HTMLTextAreaElement} area
   * @param {HTMLElement} lines The coloured copy, which lies under it.
   */
  constructor(area, lines) {
    this.area = area;
    this.lines = lines;
    area.addEventListener('input', () => this.paint());
    area.addEventListener('keydown', (event) => event.key === 'Enter' && !event.isComposing && this.breakLine(event));
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    this.area.value = text;
    this.paint();
  }

  /** @param {number | undefined} line From 1. With none, no line is marked. */
  mark(line) {
    Array.from(this.lines.children).forEach((row, i) => row.classList.toggle('wrong', i + 1 === line));
  }

  paint() {
    this.lines.replaceChildren(...this.text.split('\n').map(coloured));
    // The area scrolled to follow its caret, but has now grown, and must lie exactly on the copy.
    this.area.scrollTo(0, 0);
  }

  /** @param {Event} event */
  breakLine(event) {
    const line = this.text.slice(0, this.area.selectionStart).replace(/^[^]*\n/, '');
    const indent = line.replace(/\S.*/, '') + (line.trimEnd().endsWith('{') ? '  ' : '');
    // Unlike setRangeText(), this keeps the history for undoing.
    if (document.execCommand('insertText', false, `\n${indent}`)) event.preventDefault();
  }
}
