// The playground's page. The kernel is compiled and run in a worker, so nothing that is typed can hold the page up.
import { Editor } from './editor.js';
import { GALLERY } from './gallery.js';

/** @import { Job, Report } from './renderer.js' */

const TYPING_PAUSE_MS = 200;
/** A worker that has said nothing for this long is replaced. */
const PATIENCE_MS = 60_000;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const picture = /** @type {HTMLCanvasElement} */ (element('picture'));
const values = /** @type {HTMLInputElement} */ (element('arguments'));
const editor = new Editor(/** @type {HTMLTextAreaElement} */ (element('source')), element('lines'));

let scene = GALLERY[0];
let jobNumber = 0;
let typingTimer = 0;
let patienceTimer = 0;
/** @type {Worker | undefined} */
let worker;

/** @param {{ message: string, line?: number }} [error] */
function showError(error) {
  Object.assign(element('error'), { hidden: !error, textContent: error?.message ?? '' });
  editor.mark(error?.line);
  picture.classList.toggle('stale', Boolean(error));
  if (error) element('status').textContent = error.line ? `Stopped at line ${error.line}.` : 'Stopped.';
}

/** @param {string} message */
function abandonWorker(message) {
  worker?.terminate();
  worker = undefined;
  showError({ message });
}

function awaitReport() {
  clearTimeout(patienceTimer);
  patienceTimer = setTimeout(abandonWorker, PATIENCE_MS, 'this kernel took over a minute, and was stopped');
}

/** @param {Report} report */
function show({ number, bitmap, status, shader, explanation, error, isSettled }) {
  if (number !== jobNumber) return bitmap?.close();
  if (isSettled) clearTimeout(patienceTimer);
  else awaitReport();
  if (bitmap || error) showError(error);
  if (bitmap) picture.getContext('bitmaprenderer')?.transferFromImageBitmap(bitmap);
  if (status) element('status').textContent = status;
  if (shader) element('shader').textContent = shader;
  if (explanation) element('explain').textContent = explanation;
}

function run() {
  clearTimeout(typingTimer);
  if (!worker) {
    worker = new Worker('renderer.js', { type: 'module' });
    worker.onmessage = ({ data }) => show(data);
    worker.onerror = (event) => abandonWorker(event.message ?? 'the worker did not load');
  }
  /** @type {Job} */
  const job = { ...scene, number: ++jobNumber, source: editor.text, values: values.value };
  worker.postMessage(job);
  awaitReport();
}

const draftKey = () => `kernelc playground ${scene.file}`;

function edited() {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(run, TYPING_PAUSE_MS);
  localStorage.setItem(draftKey(), JSON.stringify({ source: editor.text, values: values.value }));
}

/** Opens the kernel that the address names, with any changes that were made to it in this browser. */
async function openScene() {
  const { hash } = location;
  const chosen = GALLERY.find(({ file }) => `#${file}` === hash) ?? GALLERY[0];
  const source = await (await fetch(`kernels/${chosen.file}`)).text();
  if (location.hash !== hash) return;
  scene = chosen;
  const draft = JSON.parse(localStorage.getItem(draftKey()) ?? '{}');
  editor.text = draft.source ?? source;
  values.value = draft.values ?? scene.values;
  element('editor').scrollTo(0, 0);
  Array.from(element('gallery').children).forEach((button, i) => (button.ariaCurrent = String(GALLERY[i] === scene)));
  element('status').textContent = 'Compiling…';
  run();
}

for (const { file, title } of GALLERY) {
  const onclick = () => (location.hash = file);
  element('gallery').append(Object.assign(document.createElement('button'), { textContent: title, onclick }));
}

const tabs = Array.from(document.querySelectorAll('[role=tab]'));
for (const chosen of tabs) {
  chosen.addEventListener('click', () => {
    for (const tab of tabs) {
      tab.ariaSelected = String(tab === chosen);
      element(tab.getAttribute('aria-controls') ?? '').hidden = tab !== chosen;
    }
  });
}

element('source-pane').addEventListener('input', edited);
element('reset').addEventListener('click', () => {
  localStorage.removeItem(draftKey());
  openScene();
});
addEventListener('hashchange', openScene);
openScene();
