// A headless Chromium that spends as little as it can on drawing, which it does without a graphics card.
import { chromium } from 'playwright-core';
import { findProgram } from '../../../scripts/setup/commands';
import { PATIENCE_MS } from './until';

const DISABLED_FEATURES = [
  // Parts of the browser's own window that are web pages, and load even where there is no window.
  ...[
    'InitialWebUI',
    'WebUIReloadButton',
    'WebUIOmniboxPopup',
    'WebUIOmniboxAimPopup',
    'PreloadTopChromeWebUI',
  ],
  'SpareRendererForSitePerProcess',
  // Chromium reads only the last such list, so this repeats what matters here of Playwright's.
  ...[
    'AvoidUnnecessaryBeforeUnloadCheckSync',
    'HttpsUpgrades',
    'LensOverlay',
    'MediaRouter',
    'OptimizationHints',
  ],
  ...['PaintHolding', 'ThirdPartyStoragePartitioning', 'Translate', 'AimEnabled', 'PreconnectToSearch'],
  ...[
    'AvoidCorsURLLoaderRestartOnRedirect',
    'NetworkTimeServiceQuerying',
    'SkipListAccountsWithoutGaiaCookies',
  ],
];

const FLAGS = [
  '--disable-gpu',
  '--disable-gpu-compositing',
  '--disable-software-rasterizer',
  '--disable-smooth-scrolling',
  `--disable-features=${DISABLED_FEATURES.join(',')}`,
  // A page lives too briefly to repay the top optimizing compiler, or frequent garbage collection.
  '--js-flags=--no-turbofan --min-semi-space-size=32',
];

export function launchChromium(env) {
  return chromium.launch({ executablePath: findProgram('chromium'), args: FLAGS, env });
}

/** Runs in each frame. One spinner would have the page drawn sixty times a second. */
function stopAnimations() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('*, ::before, ::after { animation-duration: 0s !important; caret-animation: manual }');
  document.adoptedStyleSheets.push(sheet);
}

export async function newPage(browser) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 760 }, reducedMotion: 'reduce' });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.addInitScript(stopAnimations);
  return page;
}
