import { test as base } from '../../support/browser.ts';
import { startDemo, type Demo } from '../../support/demo.ts';
import { createShopDriver } from '../../support/shop-driver.ts';

/** Closes resources in reverse order when the test ends. */
export type CloseAfterTest = <Resource extends { close(): unknown }>(resource: Resource) => Resource;

export const test = base.extend<{
  demo: Demo;
  shop: ReturnType<typeof createShopDriver>;
  closeAfterTest: CloseAfterTest;
}>({
  async closeAfterTest({}, use) {
    const resources: { close(): unknown }[] = [];
    await use((resource) => {
      resources.unshift(resource);
      return resource;
    });
    for (const resource of resources) await resource.close();
  },
  async demo({}, use) {
    const demo = await startDemo();
    await use(demo);
    await demo.close();
  },
  shop: ({ page, demo }, use) => use(createShopDriver(page, demo.shop.url)),
});
