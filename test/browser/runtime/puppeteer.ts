import { chromium } from '@playwright/test';
import puppeteer, { type Browser } from 'puppeteer-core';
import { getLaunchOptions } from '../../support/chromium.ts';

/** For tests of the back/forward cache: Playwright switches it off, and can't follow a page into it. */
export function launchPuppeteer(): Promise<Browser> {
  const { executablePath = chromium.executablePath(), args } = getLaunchOptions(
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  );
  return puppeteer.launch({ executablePath, args });
}
