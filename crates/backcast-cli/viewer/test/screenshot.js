// Retakes the README's picture of the demo.

import path from "node:path";
import { ROOT, drawn, launch, pageOf } from "./browser.js";

const SHOT = 314;

const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, deviceScaleFactor: 1.5 });
await page.goto(`${pageOf("demo")}#shot=${SHOT}`);
await drawn(page);
await page.screenshot({ path: path.join(ROOT, "docs/images/viewer.png") });
await browser.close();
