import { expect, type Browser } from '@playwright/test';
import { kedge } from './kedge';

/** Waits for Chromium to finish opening its own window, which costs more than a page does. */
async function idle(browser: Browser) {
  const session = await browser.newBrowserCDPSession();
  let before = 0;
  const seconds = async () => {
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    const now = processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
    const spent = Math.abs(now - before);
    before = now;
    return spent;
  };
  await expect.poll(seconds, { intervals: [500] }).toBeLessThan(0.04);
  await session.detach();
}

/**
 * Opens a page seven times as the admin, each with an empty cache. It prints, and gives, the median of the milliseconds
 * from the start of the navigation until the frame after `selector` first matches.
 */
export async function measure(browser: Browser, path: string, selector: string): Promise<number> {
  const times: number[] = [];
  // The processor time of the page's own thread, which says less of other programs than the clock does.
  const busy: number[] = [];
  for (let run = 0; run < 7; run++) {
    const context = await browser.newContext();
    const page = await context.newPage();
    await kedge.signIn(page);
    await page.goto('/healthz');
    await idle(browser);
    const metrics = await context.newCDPSession(page);
    await metrics.send('Performance.enable', { timeDomain: 'threadTicks' });
    await page.goto(path, { waitUntil: 'commit' });
    const drawn = (selector: string) =>
      new Promise<number>((resolve) => {
        const look = () =>
          requestAnimationFrame(document.querySelector(selector) ? () => resolve(performance.now()) : look);
        look();
      });
    times.push(Math.round(await page.evaluate(drawn, selector)));
    const { metrics: spent } = await metrics.send('Performance.getMetrics');
    busy.push(Math.round(1000 * spent.find(({ name }) => name === 'TaskDuration')!.value));
    await context.close();
  }
  const median = times.toSorted((a, b) => a - b)[3]!;
  console.log(`${path}: median ${median} ms, of ${times.join(' ')}; processor ${busy.join(' ')}`);
  return median;
}
