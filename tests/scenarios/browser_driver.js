/* Drives one Chromium for browser.py: a line of JSON asks for a method of Playwright's Page, and a line answers. */
"use strict";
const readline = require("node:readline");
const { chromium } = require("playwright-core");

async function serve(executablePath) {
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
  const faults = [];
  page.setDefaultTimeout(15000);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(`request for ${request.url()}`));
  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [path, ...values] = JSON.parse(line);
    const [first, second] = path.split(".");
    let result = null;
    try {
      result = await (second ? page[first][second](...values) : page[first](...values));
    } catch (error) {
      faults.push(error.message);
    }
    const isHandle = ["goto", "goBack", "reload", "screenshot", "waitForSelector"].includes(first);
    console.log(JSON.stringify({ result: isHandle ? null : result ?? null, faults: faults.splice(0) }));
  }
  await browser.close();
}

serve(process.argv[2]);
