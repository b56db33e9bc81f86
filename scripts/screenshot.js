/* Usage: node screenshot.js CHROMIUM PAGE PICTURE */
"use strict";
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

async function photograph(executablePath, file, path) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 850 } });
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector("#view[data-view]");
  await page.screenshot({ path });
  await browser.close();
}

photograph(...process.argv.slice(2));
