// Headless Chromium, with pages that are served from folders and reach no socket.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { chromium } = require('playwright-core');

const ROOT = path.join(__dirname, '..', '..');
const PACKAGE = path.resolve(process.env.KERNELC_PACKAGE ?? path.join(ROOT, 'build', 'package'));
/** WebGPU needs a secure context, which localhost is. */
const ORIGIN = 'http://localhost';

const FLAGS = {
  webgl2: [],
  // The system's driver, in place of Chromium's own SwiftShader.
  system: ['--enable-gpu', '--ignore-gpu-blocklist', '--use-gl=angle', '--use-angle=gl-egl'],
  // Headless Chromium shares pixels between WebGPU and a canvas only if it composites with Vulkan. Otherwise the canvas
  // stays empty, and the device is lost.
  webgpu: ['--enable-unsafe-webgpu', '--enable-features=Vulkan', '--use-vulkan=swiftshader', '--use-angle=swiftshader',
    '--use-webgpu-adapter=swiftshader'],
  none: ['--disable-gpu', '--disable-software-rasterizer'],
};

/** `graphics` is one of the keys above. Only `webgpu` has an adapter. */
function launch(graphics) {
  const executablePath = process.env.KERNELC_CHROMIUM ?? '/usr/bin/chromium';
  return chromium.launch({ executablePath, args: ['--enable-unsafe-swiftshader', '--disable-quic', ...FLAGS[graphics]] });
}

/** Answers each request from `texts`, by path, or else from the first of `folders` that has the file. */
function serve(page, folders, texts = {}) {
  return page.context().route((url) => url.protocol.startsWith('http'), (route) => {
    const { pathname } = new URL(route.request().url());
    const name = pathname.replace(/\/$/, '/index.html');
    const contentType = { '.html': 'text/html', '.js': 'text/javascript', '.mjs': 'text/javascript' }[path.extname(name)];
    if (name in texts) return route.fulfill({ body: texts[name], contentType });
    const file = folders.map((folder) => path.join(folder, name)).find((candidate) => fs.existsSync(candidate));
    return route.fulfill(file ? { path: file, contentType } : { status: 404 });
  });
}

/** A new page that has loaded dist/kernelc.js by a script tag, unless `texts` has an index.html of its own. */
async function openPage(browser, texts = {}) {
  const page = await browser.newPage();
  texts['/index.html'] ??= '<!doctype html><link rel="icon" href="data:,"><script src="/dist/kernelc.js"></script>';
  await serve(page, [PACKAGE, ROOT], texts);
  await page.goto(`${ORIGIN}/`);
  return page;
}

module.exports = { ROOT, PACKAGE, ORIGIN, launch, serve, openPage };
