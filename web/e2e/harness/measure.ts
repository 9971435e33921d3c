import type { Browser } from '@playwright/test';
import { kedge } from './kedge';

/**
 * Opens a page seven times as the admin, each with an empty cache. It prints, and gives, the median of the milliseconds
 * from the start of the navigation until the frame after `selector` first matches.
 */
export async function measure(browser: Browser, path: string, selector: string): Promise<number> {
  const times: number[] = [];
  for (let run = 0; run < 7; run++) {
    const context = await browser.newContext();
    const page = await context.newPage();
    await kedge.signIn(page);
    await page.goto(path, { waitUntil: 'commit' });
    const drawn = (selector: string) =>
      new Promise<number>((resolve) => {
        const look = () =>
          requestAnimationFrame(document.querySelector(selector) ? () => resolve(performance.now()) : look);
        look();
      });
    times.push(Math.round(await page.evaluate(drawn, selector)));
    await context.close();
  }
  const median = times.toSorted((a, b) => a - b)[3]!;
  console.log(`${path}: median ${median} ms, of ${times.join(' ')}`);
  return median;
}
