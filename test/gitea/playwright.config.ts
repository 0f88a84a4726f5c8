import { defineConfig } from '@playwright/test';
import baseConfig from '../../playwright.config.ts';

// One worker, so that all tests share one running example.
export default defineConfig(baseConfig, { testDir: '.', outputDir: '../../test-results/gitea', workers: 1 });
