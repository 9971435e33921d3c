import { readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vitest/config';

/** Compresses once, here, so that the server never has to. */
const compress: Plugin = {
  name: 'compress',
  async writeBundle({ dir = '' }) {
    for (const name of await readdir(dir, { recursive: true })) {
      if (/\.(js|css)$/.test(name)) {
        await writeFile(join(dir, `${name}.gz`), gzipSync(await readFile(join(dir, name)), { level: 9 }));
      }
    }
  },
};

const server = { target: process.env.KEDGE_URL ?? 'http://127.0.0.1:8080', secure: false, ws: true };

export default defineConfig({
  // The server sets <base>, so that one build works under any prefix.
  base: './',
  plugins: [react(), compress],
  resolve: { alias: { '@': join(import.meta.dirname, 'src') } },
  build: {
    outDir: '../services/apiserver/internal/dashboard/files/dist',
    emptyOutDir: true,
    // The policy allows no data: font.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 700,
    rolldownOptions: { checks: { pluginTimings: false, moduleLevelDirective: false } },
  },
  server: { host: '127.0.0.1', proxy: { '/api/': server, '/auth/': server, '/terminal': server } },
  test: { include: ['src/**/*.test.ts'] },
});
