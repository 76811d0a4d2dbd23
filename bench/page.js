// For bench_page.py: prints, as JSON, how long plans take to appear in a new tab.
import { drawn, ISP_JOB, openSite } from "../tests/page/site.js";

const site = await openSite();
/** @type {Record<string, number[]>} */
const seconds = {};
for (const topology of process.argv.slice(2)) {
  const address = await site.submit({ ...ISP_JOB, topology });
  seconds[topology] = [];
  for (let run = 0; run < 5; run++) {
    await site.visit(address, async (page) => {
      await drawn(page);
      seconds[topology].push((await page.evaluate(() => performance.now())) / 1000);
    });
  }
}
await site.close();
console.log(JSON.stringify(seconds));
