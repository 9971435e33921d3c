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

/** The entry imports the rest only as it runs, which would cost a round trip. */
const preload: Plugin = {
  name: 'preload',
  transformIndexHtml(_, { bundle = {} }) {
    const chunks = Object.values(bundle).filter((file) => file.type === 'chunk');
    const needed = new Set(chunks.filter(({ name }) => name === 'app'));
    for (const { imports } of needed) {
      for (const chunk of chunks) if (!chunk.isEntry && imports.includes(chunk.fileName)) needed.add(chunk);
    }
    const link = (file: string, attrs: object) => ({
      tag: 'link',
      attrs: { ...attrs, crossorigin: true, href: `./${file}` },
      injectTo: 'head' as const,
    });
    return [...needed].flatMap(({ fileName, viteMetadata }) => [
      link(fileName, { rel: 'modulepreload' }),
      ...[...(viteMetadata?.importedCss ?? [])].map((file) => link(file, { rel: 'preload', as: 'style' })),
    ]);
  },
};

const server = { target: process.env.KEDGE_URL ?? 'http://127.0.0.1:8080', secure: false, ws: true };

export default defineConfig({
  // The server sets <base>, so that one build works under any prefix.
  base: './',
  plugins: [react(), preload, compress],
  resolve: { alias: { '@': join(import.meta.dirname, 'src') } },
  build: {
    outDir: '../services/apiserver/internal/dashboard/files/dist',
    emptyOutDir: true,
    // The policy allows no data: font.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 750,
    modulePreload: { polyfill: false },
    rolldownOptions: {
      checks: { pluginTimings: false, moduleLevelDirective: false },
      output: {
        codeSplitting: {
          groups: [
            { name: 'start', tags: ['$initial'] },
            // One file keeps Mantine's styles before ours. Small shared parts join it, since a request costs more than they do.
            {
              name: 'app',
              test: /src\/app\.tsx|src\/forms\/(cursor|merge)\.ts|lucide-react|components\/(Badge|SimpleGrid|Switch|Tabs)\//,
            },
          ],
        },
      },
    },
  },
  server: { host: '127.0.0.1', proxy: { '/api/': server, '/auth/': server, '/terminal': server } },
  test: { include: ['src/**/*.test.ts'] },
});
