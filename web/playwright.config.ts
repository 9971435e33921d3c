import { defineConfig } from '@playwright/test';
import { stage } from './e2e/harness/stage';

export default defineConfig({
  testDir: 'e2e',
  globalSetup: './e2e/harness/stage.ts',
  // The specs share one sandbox, and some stop its server or change its settings.
  workers: 1,
  forbidOnly: true,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  projects: [
    { name: 'screenshots', testMatch: '*.shots.ts', timeout: 600_000 },
    { name: 'specs', testMatch: '*.spec.ts' },
    { name: 'benchmark', testMatch: '*.bench.ts', timeout: 1_200_000 },
  ],
  use: {
    // Workers read this file again, once the stage is up.
    baseURL: stage()?.url,
    launchOptions: { executablePath: stage()?.chromium, args: ['--disable-gpu', '--disable-quic'] },
    viewport: { width: 1440, height: 900 },
    contextOptions: { reducedMotion: 'reduce' },
    actionTimeout: 30_000,
    screenshot: 'only-on-failure',
  },
});
