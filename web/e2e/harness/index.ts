import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { test as base, expect, type Page } from '@playwright/test';
import { kedge } from './kedge';
import { root, stage } from './stage';

export { measure } from './measure';
export { expect, kedge, root };

interface Fixtures {
  /** Lets errors that match appear in the console, such as the browser's own line for a request that is meant to fail. */
  allowErrors: (pattern: RegExp) => void;
}

/** A test fails if the console has an error, which a breach of the Content-Security-Policy is, or if another host is asked. */
export const test = base.extend<Fixtures, { kedge: typeof kedge }>({
  kedge: [kedge, { scope: 'worker' }],
  allowErrors: [
    async ({ context }, use) => {
      const errors: string[] = [];
      const allowed: RegExp[] = [];
      context.on('console', (line) => line.type() === 'error' && errors.push(`${line.text()} ${line.location().url}`));
      context.on('weberror', (event) => errors.push(String(event.error().stack)));
      context.on('request', (request) => {
        const { origin } = new URL(request.url());
        if (origin !== stage()!.url && origin !== 'null') errors.push(`a request to ${request.url()}`);
      });
      await use((pattern) => allowed.push(pattern));
      expect(errors.filter((error) => !allowed.some((pattern) => pattern.test(error)))).toEqual([]);
    },
    { auto: true },
  ],
});

/** Waits until nothing loads or fades. */
async function settled(page: Page) {
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  await page.waitForFunction(
    () =>
      document.fonts.status === 'loaded' &&
      document.getAnimations().every((a) => a.playState !== 'running' || a.effect?.getTiming().iterations === Infinity),
  );
}

/** Fails if axe finds anything serious in what the page shows now. */
export async function check(page: Page) {
  await settled(page);
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ['violations'] })
    .analyze();
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`),
    );
  expect.soft(serious, `axe on ${page.url()}`).toEqual([]);
}

/** Fails if the page scrolls sideways at a width of 390 px. `then` runs at that width. */
export async function checkNarrow(page: Page, then?: () => Promise<unknown>) {
  const size = page.viewportSize()!;
  await page.setViewportSize({ width: 390, height: 844 });
  const width = () => page.evaluate(() => document.documentElement.scrollWidth);
  await expect.configure({ soft: true }).poll(width, `the width of ${page.url()}`).toBe(390);
  await then?.();
  await page.setViewportSize(size);
}

/** Writes web/screenshots/NAME-light.png, -dark.png and -narrow.png, and checks each. */
export async function shoot(page: Page, name: string) {
  const save = async (variant: string) => {
    await settled(page);
    // A phone shows little at once, but a dialog covers only that.
    const fullPage = variant === 'narrow' && (await page.getByRole('dialog').count()) === 0;
    await page.screenshot({ path: join(root, `web/screenshots/${name}-${variant}.png`), fullPage });
  };
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', colorScheme);
    await save(colorScheme);
    await check(page);
  }
  await checkNarrow(page, () => save('narrow'));
}
